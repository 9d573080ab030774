"""Data-parallel training under torchrun, with the other collectives that such programs use."""

import os

import torch
from torch import distributed, nn

rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
torch.cuda.set_device(device)
distributed.init_process_group("nccl", device_id=device)

settings = [{"width": 512} if rank == 0 else None]
distributed.broadcast_object_list(settings)
names = [None] * ranks
distributed.all_gather_object(names, "rank " * rank)
assert names == ["rank " * peer for peer in range(ranks)]
alone = [distributed.new_group([peer]) for peer in range(ranks)][rank]
assert distributed.get_world_size(alone) == 1

width = settings[0]["width"]
model = nn.parallel.DistributedDataParallel(nn.Linear(width, width, bias=False, device=device))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
batch = torch.randn(256, width, device=device)
for number in range(4):
    with torch.profiler.record_function("step" if number >= 2 else "warm-up"):
        model(batch).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
with torch.profiler.record_function("gather"):
    distributed.all_gather_into_tensor(batch.new_empty(ranks * 256, width), batch)
distributed.barrier()
distributed.destroy_process_group()
