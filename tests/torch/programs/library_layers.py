"""Each range holds layers that PyTorch hands to cuBLAS or cuDNN. It prints PyTorch's own FLOPs."""

import json
import sys

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from torch.utils.flop_counter import FlopCounterMode

torch.set_default_device("cuda")
torch.set_default_dtype(torch.bfloat16)


def trained(module, *shape, layout=torch.contiguous_format):
    module = module.to(memory_format=layout) if len(shape) == 4 else module
    x = (
        torch.randn(shape, dtype=module.weight.dtype)
        .contiguous(memory_format=layout)
        .requires_grad_()
    )
    return lambda: module(x).sum().backward()


def attention():
    q, k, v = (torch.randn(2, 4, length, 64, requires_grad=True) for length in (128, 256, 256))

    def run():
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            scaled_dot_product_attention(q, k, v).sum().backward()

    return run


def recurrent(kind, **options):
    module = kind(24, 32, num_layers=2, dropout=0.1, dtype=torch.half, **options)
    x = torch.randn(5, 3, 24, dtype=torch.half, requires_grad=True)
    return lambda: module(x)[0].sum().backward()


def autocast_layers(second_is_cast):
    first, second = (nn.Linear(64, 64, dtype=torch.float32) for _ in range(2))
    x = torch.randn(16, 64, dtype=torch.float32)

    def run():
        with torch.no_grad(), torch.autocast("cuda", torch.bfloat16):
            first(x)
            with torch.autocast("cuda", torch.bfloat16, enabled=second_is_cast):
                second(x)

    return run


a, b = torch.randn(3, 32, 48), torch.randn(3, 48, 16)
COUNTED_BY_PYTORCH = {
    "linear": trained(nn.Linear(48, 96), 32, 48),
    "bmm": lambda: a @ b,
    "conv": trained(nn.Conv2d(8, 16, 3, stride=2), 2, 8, 17, 17),
    "conv channels last": trained(nn.Conv2d(8, 16, 3), 2, 8, 9, 9, layout=torch.channels_last),
    "transposed conv": trained(nn.ConvTranspose2d(8, 16, 4, stride=2), 2, 8, 9, 9),
    "conv3d": trained(nn.Conv3d(8, 16, 3, dtype=torch.float32), 2, 8, 5, 9, 9),
    "attention": attention(),
    "autocast": autocast_layers(True),
    "one fp32 layer": autocast_layers(False),
}
OTHERS = {
    "batch norm": trained(nn.BatchNorm2d(8, dtype=torch.float32), 2, 8, 9, 9),
    "lstm": recurrent(nn.LSTM, bidirectional=True, proj_size=16),
    "gru": recurrent(nn.GRU, bias=False),
}

flops = {}
for name, run in (COUNTED_BY_PYTORCH | OTHERS).items():
    with FlopCounterMode(display=False) as counter:
        run()
    if name in COUNTED_BY_PYTORCH:
        flops[name] = counter.get_total_flops()
    with torch.profiler.record_function(name):
        run()
with open(sys.argv[1], "w") as file:
    json.dump(flops, file)
