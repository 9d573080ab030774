"""The vae-decode pair in plain PyTorch. See README.md beside this file."""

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
    "out_channels": 4,
    "dim_mult": [1, 2, 4, 8, 8],
    "res_blocks": 3,
    "time_factors": [2, 2, 2, 1],
}
SIZES = {
    "smoke": {**SHAPE, "latent_h": 2, "latent_w": 3, "z_dim": 8, "base_dim": 8},
    "medium": {**SHAPE, "latent_h": 8, "latent_w": 8, "z_dim": 64, "base_dim": 32},
    "full": {**SHAPE, "latent_h": 64, "latent_w": 64, "z_dim": 64, "base_dim": 144},
}


def read_latent(inputs: peers.Inputs, dtype: torch.dtype) -> Tensor:
    shape = [inputs.integer(name) for name in ("batch", "z_dim", "latent_h", "latent_w")]
    return inputs.tensor("z", shape, dtype)


def duplicate(x: Tensor, width: int, frames: int) -> Tensor:
    """A level's shortcut: x's channels repeated over frames and 2x2 pixels, then the last frame."""
    copies = x.repeat_interleave(4 * frames * width // x.shape[1], dim=1)
    return functional.pixel_shuffle(copies, 2)[:, frames - 1 :: frames]


def decode(model: peer_blocks.Baseline, z: Tensor) -> Tensor:
    x = model.conv("post", z, z.shape[1], 1)
    x = model.mid(model.conv("conv_in", x, model.widths[-1]))
    for number, width in enumerate(reversed(model.widths)):
        name = f"up{number}"
        t = model.level(name, x, width)
        if number < len(model.time_factors):
            t = functional.interpolate(t, scale_factor=2, mode="nearest-exact")
            t = model.convolve(f"{name}.conv", t, width, 3, padding=1)
            t = t + duplicate(x, width, model.time_factors[number])
        x = model.stage(name, t)
    channels = model.inputs.integer("out_channels")
    return model.conv("conv_out", model.act("norm_out", x), channels, variance=0.5).clamp(-1, 1)


def build(inputs: peers.Inputs) -> dict[str, peers.Variant]:
    return peer_blocks.variants(inputs, read_latent, decode, "image")


suite = peers.torch_suite(
    "vae-decode",
    SIZES,
    build,
    tolerance=8e-2,
    cpu_check={"latent_h": 2, "latent_w": 3, "base_dim": 16},
)
