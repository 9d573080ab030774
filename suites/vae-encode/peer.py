"""The vae-encode pair in plain PyTorch. See README.md beside this file."""

import sys
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import peers
from vae import peer_blocks

SHAPE: dict[str, object] = {
    "batch": 1,
    "in_channels": 4,
    "dim_mult": [1, 2, 4, 8, 8],
    "res_blocks": 2,
    "time_factors": [1, 2, 2, 2],
}
SIZES = {
    "smoke": {**SHAPE, "image_h": 32, "image_w": 48, "z_dim": 8, "base_dim": 8},
    "medium": {**SHAPE, "image_h": 192, "image_w": 192, "z_dim": 64, "base_dim": 32},
    "full": {**SHAPE, "image_h": 1024, "image_w": 1024, "z_dim": 64, "base_dim": 96},
}


def read_image(inputs: peers.Inputs, dtype: torch.dtype) -> Tensor:
    shape = [inputs.integer(name) for name in ("batch", "in_channels", "image_h", "image_w")]
    return inputs.tensor("image", shape, dtype, (-1, 1))


def average(x: Tensor, width: int, frames: int, side: int) -> Tensor:
    """A level's shortcut: x after empty frames, with time and space folded into groups' means."""
    batch, channels, rows, columns = x.shape
    rows, columns = rows // side, columns // side
    clip = functional.pad(x.unsqueeze(2), [0, 0, 0, 0, frames - 1, 0])
    blocks = clip.view(batch, channels, frames, rows, side, columns, side)
    groups = blocks.permute(0, 1, 2, 4, 6, 3, 5).contiguous().view(batch, width, -1, rows, columns)
    return groups.mean(dim=2)


def encode(model: peer_blocks.Baseline, image: Tensor) -> Tensor:
    x = model.conv("conv_in", image, model.inputs.integer("base_dim"))
    for number, width in enumerate(model.widths):
        name = f"down{number}"
        t = model.level(name, x, width)
        if number < len(model.time_factors):
            t = model.convolve(f"{name}.conv", functional.pad(t, [0, 1, 0, 1]), width, 3, stride=2)
            t = t + average(x, width, model.time_factors[number], 2)
        else:
            t = t + average(x, width, 1, 1)
        x = model.stage(name, t)
    moments = 2 * model.inputs.integer("z_dim")
    x = model.conv("conv_out", model.act("norm_out", model.mid(x)), moments)
    return model.conv("quant", x, moments, 1)


def build(inputs: peers.Inputs) -> dict[str, peers.Variant]:
    return peer_blocks.variants(inputs, read_image, encode, "moments")


suite = peers.torch_suite(
    "vae-encode",
    SIZES,
    build,
    tolerance=6e-2,
    cpu_check={"image_h": 32, "image_w": 48, "base_dim": 16},
)
