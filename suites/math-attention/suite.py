"""Grouped-query attention in FP32, which no fused kernel takes as it stands. See README.md."""

import kgate
import torch
from kgate.suites import Variants
from torch.nn.functional import scaled_dot_product_attention


@kgate.suite(
    name="math-attention",
    sizes={
        "smoke": {"batch": 1, "tokens": 64, "heads": 4, "kv_heads": 2, "head_dim": 16},
        "full": {"batch": 4, "tokens": 3081, "heads": 24, "kv_heads": 12, "head_dim": 64},
    },
    cpu_check={"batch": 1, "tokens": 257},
)
def math_attention(
    batch: int, tokens: int, heads: int, kv_heads: int, head_dim: int, device: str
) -> Variants:
    """attention that falls to the math back end, against the fused kernel"""
    q = torch.randn(batch, heads, tokens, head_dim, device=device)
    k, v = torch.randn(2, batch, kv_heads, tokens, head_dim, device=device)

    def baseline() -> torch.Tensor:
        return scaled_dot_product_attention(q, k, v, enable_gqa=True)

    def optimized() -> torch.Tensor:
        group = heads // kv_heads
        return scaled_dot_product_attention(
            q, k.repeat_interleave(group, dim=1), v.repeat_interleave(group, dim=1)
        )

    return {"baseline": baseline, "optimized": optimized}
