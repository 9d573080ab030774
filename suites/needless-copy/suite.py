"""A vision encoder that copies q, k and v out of their projection in each layer. See README.md."""

import kgate
import torch
from kgate.suites import Variants
from torch.nn.functional import layer_norm, linear, scaled_dot_product_attention


@kgate.suite(
    name="needless-copy",
    sizes={
        "smoke": {"layers": 3, "patches": 32, "heads": 2, "head_dim": 16},
        "full": {"layers": 27, "patches": 4096, "heads": 16, "head_dim": 72},
    },
    cpu_check={"layers": 2, "patches": 32},
)
def needless_copy(layers: int, patches: int, heads: int, head_dim: int, device: str) -> Variants:
    """three copies in every layer, against views"""
    width = heads * head_dim
    image = torch.randn(1, patches, width, device=device).bfloat16()
    weights = (torch.randn(layers, 4 * width, width, device=device) / width**0.5).bfloat16()

    def encode(copies: bool) -> torch.Tensor:
        x = image
        for weight in weights:
            packed = linear(layer_norm(x, [width]), weight[width:])
            parts = packed.view(1, patches, 3, heads, head_dim).unbind(2)
            q, k, v = ((part.contiguous() if copies else part).transpose(1, 2) for part in parts)
            mixed = scaled_dot_product_attention(q, k, v).transpose(1, 2)
            x = x + linear(mixed.reshape(1, patches, width), weight[:width])
        return x

    return {"baseline": lambda: encode(copies=True), "optimized": lambda: encode(copies=False)}
