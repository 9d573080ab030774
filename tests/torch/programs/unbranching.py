"""Much of PyTorch, with no branch on a value: the observer may change none of its counts."""

import torch
import torch.nn.functional as F
from torch import nn

model = nn.Sequential(
    nn.Conv2d(3, 8, 3),
    nn.BatchNorm2d(8),
    nn.ReLU(inplace=True),
    nn.Flatten(2),
    nn.TransformerEncoderLayer(64, 4, 32, batch_first=True),
    nn.Flatten(),
    nn.Linear(8 * 64, 4),
).cuda()
images, labels = torch.ones(2, 3, 10, 10).cuda(), torch.tensor([0, 1]).cuda()
optimizer = torch.optim.AdamW(model.parameters())
for mixed in (False, True):
    with torch.autocast("cuda", torch.bfloat16, enabled=mixed):
        out = model(images)
        loss = (
            F.cross_entropy(out, labels)
            + out[labels].cumprod(1).sum()
            + out.gather(1, labels[None]).sum()
        )
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
with torch.inference_mode():
    half = model.eval()(images).half()
    (1 - half).fmod(0.3).where(half > 0, 0.5).t().contiguous().cpu()


@torch.compile
def fused(x):
    y = (x.sin() + 1).cos()
    torch._dynamo.graph_break()
    return y.sum() * 2


x = torch.ones(64, device="cuda")
fused(x)
with torch.cuda.nvtx.range("compiled"):
    fused(x)
