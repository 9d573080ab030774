"""The blocks that the peers of vae-decode and vae-encode share, in plain PyTorch."""

import math
from collections.abc import Callable

import peers
import torch
from torch import Tensor
from torch.nn import functional


class Baseline:
    """The lossless path. A layer's parameters are read when it first runs, and then kept."""

    layout = torch.contiguous_format

    def __init__(self, inputs: peers.Inputs, dtype: torch.dtype) -> None:
        self.inputs, self.dtype = inputs, dtype
        self.parameters: dict[str, Tensor] = {}
        self.res_blocks: int = inputs.integer("res_blocks")
        self.widths = [inputs.integer("base_dim") * each for each in inputs.integers("dim_mult")]
        self.time_factors = inputs.integers("time_factors") if len(self.widths) > 1 else []
        # Holding a stage's output keeps its memory, so only a tensor file's check does.
        self.stages: peers.Outputs | None = None if inputs.file is None else {}

    def stage(self, name: str, x: Tensor) -> Tensor:
        if self.stages is not None:
            self.stages[name] = x
        return x

    def parameter(self, name: str, shape: list[int], low: float, high: float) -> Tensor:
        if name not in self.parameters:
            values = self.inputs.tensor(name, shape, self.dtype, (low, high))
            self.parameters[name] = self.arranged(values) if len(shape) == 4 else values
        return self.parameters[name]

    def arranged(self, x: Tensor) -> Tensor:
        return x.contiguous(memory_format=self.layout)

    def convolve(
        self,
        name: str,
        x: Tensor,
        width: int,
        side: int,
        *,
        stride: int = 1,
        padding: int = 0,
        variance: float = 1,
    ) -> Tensor:
        bound = math.sqrt(3 * variance / (x.shape[1] * side * side))
        weight = self.parameter(f"{name}.weight", [width, x.shape[1], side, side], -bound, bound)
        bias = self.parameter(f"{name}.bias", [width], -0.1, 0.1)
        return functional.conv2d(x, weight, bias, stride, padding)

    def gamma(self, name: str, x: Tensor) -> Tensor:
        return self.parameter(f"{name}.gamma", [x.shape[1]], 0.5, 1.5)

    def conv(self, name: str, x: Tensor, width: int, side: int = 3, variance: float = 1) -> Tensor:
        padded = functional.pad(x, [side // 2] * 4)
        return self.convolve(name, padded, width, side, variance=variance)

    def norm(self, name: str, x: Tensor) -> Tensor:
        unit = functional.normalize(x.float(), dim=1).to(x.dtype)
        return unit * math.sqrt(x.shape[1]) * self.gamma(name, x)[:, None, None] + 0.0

    def act(self, name: str, x: Tensor) -> Tensor:
        return functional.silu(self.norm(name, x))

    def res(self, name: str, x: Tensor, width: int) -> Tensor:
        shortcut = x if x.shape[1] == width else self.conv(f"{name}.skip", x, width, 1)
        x = self.conv(f"{name}.conv1", self.act(f"{name}.norm1", x), width)
        x = self.conv(f"{name}.conv2", self.act(f"{name}.norm2", x), width)
        return x + shortcut

    def level(self, name: str, x: Tensor, width: int) -> Tensor:
        for number in range(self.res_blocks):
            x = self.res(f"{name}.res{number}", x, width)
        return x

    def attention(self, name: str, x: Tensor) -> Tensor:
        batch, width, rows, columns = x.shape
        qkv = self.convolve(f"{name}.qkv", self.norm(f"{name}.norm", x), 3 * width, 1)
        tokens = qkv.permute(0, 2, 3, 1).contiguous().view(batch, 1, rows * columns, 3 * width)
        mixed = functional.scaled_dot_product_attention(*tokens.chunk(3, dim=-1))
        image = self.arranged(mixed.reshape(batch, rows, columns, width).permute(0, 3, 1, 2))
        return self.convolve(f"{name}.proj", image, width, 1) + x

    def mid(self, x: Tensor) -> Tensor:
        x = self.attention("mid.attn", self.res("mid.res0", x, x.shape[1]))
        return self.stage("mid", self.res("mid.res1", x, x.shape[1]))


class Optimized(Baseline):
    """The fast path. PyTorch has no operator for norm and SiLU together, so they take two."""

    layout = torch.channels_last

    def conv(self, name: str, x: Tensor, width: int, side: int = 3, variance: float = 1) -> Tensor:
        return self.convolve(name, x, width, side, padding=side // 2, variance=variance)

    def act(self, name: str, x: Tensor) -> Tensor:
        width = x.shape[1]
        # Under the root, this epsilon does the work of the floor of 1e-12 on the length.
        pixels = functional.rms_norm(
            x.permute(0, 2, 3, 1), [width], self.gamma(name, x), 1e-24 / width
        )
        return functional.silu(pixels.permute(0, 3, 1, 2))


def variants(
    inputs: peers.Inputs,
    read_input: Callable[[peers.Inputs, torch.dtype], Tensor],
    forward: Callable[[Baseline, Tensor], Tensor],
    output: str,
) -> dict[str, peers.Variant]:
    """A tensor file is checked in FP32, stages included. Made-up inputs run in BF16."""
    dtype = torch.bfloat16 if inputs.file is None else torch.float32
    x = read_input(inputs, dtype)

    def variant(model: Baseline) -> peers.Variant:
        return lambda: {output: forward(model, model.arranged(x)), **(model.stages or {})}

    return {
        "baseline": variant(Baseline(inputs, dtype)),
        "optimized": variant(Optimized(inputs, dtype)),
    }
