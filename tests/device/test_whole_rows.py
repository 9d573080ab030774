"""Kernels that give a row to one thread on the plain CPU device, and share it out on the strict."""

import pytest
from suite_cases import settings, verified

BATCH = {"layers": 3, "seq_lens": [3, 9, 1, 2], "seq_counts": [2, 1, 1, 1], "is_spec": [1, 0, 0, 1]}

HEADS = {"layers": 2, "batch": 2, "seq": 37, "rotary_dim": 48, "sections": [1, 4, 7]}
VAE = {"dim_mult": [1, 3], "time_factors": [1], "res_blocks": 1, "batch": 2, "latent_h": 3}


@pytest.mark.parametrize(
    ("suite", "params"),
    [
        ("pos-embed", {"hidden": 8, "images": 2, "shapes": [2, 4, 6, 1, 2, 2]}),
        ("pos-embed", {"hidden": 12328, "grid_side": 3, "images": 1, "shapes": [2, 2, 4]}),
        ("mask-index", {**BATCH, "k_heads": 2, "v_heads": 6, "k_dim": 16, "v_dim": 40}),
        ("mask-index", {**BATCH, "k_heads": 1, "v_heads": 2, "k_dim": 40, "v_dim": 24}),
        ("mask-index", {**BATCH, "k_heads": 3, "v_heads": 33, "k_dim": 128, "v_dim": 128}),
        ("patch-embed", {"patches": 33, "in_channels": 3, "temporal_patch": 1, "patch": 5}),
        ("patch-embed", {"patches": 70, "in_channels": 3, "temporal_patch": 1, "patch": 12}),
        ("position-ids", {**HEADS, "head_dim": 48, "dtype": "fp16"}),
        ("position-ids", {**HEADS, "head_dim": 56, "dtype": "fp32"}),
        ("vae-decode", {**VAE, "base_dim": 7, "dtype": "bf16"}),
        ("vae-decode", {**VAE, "base_dim": 24, "dtype": "bf16"}),
        ("vae-decode", {**VAE, "base_dim": 24, "dtype": "fp32"}),
    ],
)
@pytest.mark.parametrize("strict", ["0", "1"])
def test_either_way_matches_the_reference(kgate, suite, params, strict):
    kgate.env["KGATE_STRICT"] = strict
    checks = verified(kgate, suite, "--variant", "fused", *settings(**params))
    assert {variant for variant, _, _ in checks} >= {"fused"}
