"""Decodes a few tokens with a small transformer."""

import torch
from torch import nn

with torch.device("cuda"):
    embed = nn.Embedding(1000, 128)
    layer = nn.TransformerEncoderLayer(128, 4, 256, batch_first=True)
    head = nn.Linear(128, 1000)
    tokens = torch.zeros(4, 16, dtype=torch.long)
model = nn.Sequential(embed, layer, head).bfloat16().eval()

with torch.inference_mode():
    for _ in range(8):
        with torch.profiler.record_function("step"):
            scores = model(tokens)[:, -1]
            tokens = torch.cat([tokens[:, 1:], scores.argmax(-1, keepdim=True)], dim=1)
