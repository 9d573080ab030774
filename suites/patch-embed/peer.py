"""The patch-embed pair in plain PyTorch. See README.md beside this file."""

import sys
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import peers

PATCH: dict[str, object] = {"in_channels": 3, "temporal_patch": 2, "patch": 16}
SIZES = {
    "smoke": {**PATCH, "patches": 16, "embed_dim": 64},
    "full": {**PATCH, "patches": 256, "embed_dim": 1152},
}


def build(inputs: peers.Inputs) -> dict[str, peers.Variant]:
    patches, embed_dim = inputs.integer("patches"), inputs.integer("embed_dim")
    channels, side = inputs.integer("in_channels"), inputs.integer("patch")
    kernel = (inputs.integer("temporal_patch"), side, side)
    depth = channels * kernel[0] * side * side
    reach = (3 / depth) ** 0.5
    x = inputs.tensor("x", (patches, depth), torch.float32, (-1, 1))
    weight = inputs.tensor(
        "weight", (embed_dim, channels, *kernel), torch.bfloat16, (-reach, reach)
    )
    bias = inputs.tensor("bias", (embed_dim,), torch.bfloat16, (-0.5, 0.5))
    # Which versions avoid the library varies, so switch it off: any version then falls back.
    library = torch.backends.cudnn if inputs.device.type == "cuda" else torch.backends.mkldnn

    def baseline() -> peers.Outputs:
        volumes = x.to(torch.bfloat16).view(patches, channels, *kernel)
        library.enabled = False
        y = torch.nn.functional.conv3d(volumes, weight, bias, stride=kernel)
        library.enabled = True
        return {"y": y.view(patches, embed_dim)}

    def optimized() -> peers.Outputs:
        return {"y": torch.nn.functional.linear(x.to(torch.bfloat16), weight.flatten(1), bias)}

    return {"baseline": baseline, "optimized": optimized}


# Each variant may be 3e-3 from the truth.
suite = peers.torch_suite("patch-embed", SIZES, build, tolerance=6e-3, warm_ups=1)
