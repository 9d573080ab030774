"""What PyTorch asks of the CUDA runtime and driver, each part in a range of its own."""

import contextlib
import sys

import torch
from torch.cuda.nvtx import range as part

values = torch.randn(512, 512, device="cuda")
values @ values

with part("sort"):
    values.flatten().sort()
with part("compiled at run time"):
    torch.special.i0(values)

with part("huge"):
    square = torch.empty(1 << 16, 1 << 16, dtype=torch.bfloat16, device="cuda")
    square @ square

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    (values @ values).relu()
with part("replay"):
    graph.replay()

with part("across"):
    values.to("cuda:1")
pinned = torch.zeros(8).pin_memory()
with part("pinned"):
    pinned.cuda(non_blocking=True)
with part("workers"):
    for batch in torch.utils.data.DataLoader(torch.zeros(3, 4), num_workers=1, pin_memory=True):
        batch.cuda(non_blocking=True)

try:
    torch.empty(90 << 30, dtype=torch.uint8, device="cuda")
    sys.exit("more than the GPU has was allocated")
except torch.OutOfMemoryError:
    pass

if "compile" in sys.argv:
    fused = torch.compile(lambda x: (x.sin() + 1) * 2)
    fused(values)
    with part("triton"):
        fused(values)
if "fft" in sys.argv:
    with contextlib.suppress(RuntimeError):
        torch.fft.rfft(values)
