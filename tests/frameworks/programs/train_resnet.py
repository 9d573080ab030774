"""A torchvision training loop with mixed precision, a data loader and a logged loss."""

import torch
import torchvision
from torchvision import transforms

torch.backends.cudnn.benchmark = True
images = torchvision.datasets.FakeData(32, (3, 224, 224), 10, transforms.ToTensor())
loader = torch.utils.data.DataLoader(images, batch_size=8, num_workers=1, pin_memory=True)
model = torchvision.models.resnet50(num_classes=10).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
scaler = torch.amp.GradScaler()

for batch, labels in loader:
    with torch.profiler.record_function("step"):
        batch, labels = batch.cuda(non_blocking=True), labels.cuda(non_blocking=True)
        with torch.autocast("cuda"):
            loss = torch.nn.functional.cross_entropy(model(batch), labels)
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
    print(f"loss {loss.item():.3f}")
