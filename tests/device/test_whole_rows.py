"""Kernels that give a row to one thread on the plain CPU device, and share it out on the strict."""

import pytest
from suite_cases import settings, verified

BATCH = {"layers": 3, "seq_lens": [3, 9, 1, 2], "seq_counts": [2, 1, 1, 1], "is_spec": [1, 0, 0, 1]}


@pytest.mark.parametrize(
    ("suite", "params"),
    [
        ("pos-embed", {"hidden": 8, "images": 2, "shapes": [2, 4, 6, 1, 2, 2]}),
        ("pos-embed", {"hidden": 12328, "grid_side": 3, "images": 1, "shapes": [2, 2, 4]}),
        ("mask-index", {**BATCH, "k_heads": 2, "v_heads": 6, "k_dim": 16, "v_dim": 40}),
        ("mask-index", {**BATCH, "k_heads": 1, "v_heads": 2, "k_dim": 40, "v_dim": 24}),
        ("mask-index", {**BATCH, "k_heads": 3, "v_heads": 33, "k_dim": 128, "v_dim": 128}),
    ],
)
@pytest.mark.parametrize("strict", ["0", "1"])
def test_either_way_matches_the_reference(kgate, suite, params, strict):
    kgate.env["KGATE_STRICT"] = strict
    checks = verified(kgate, suite, "--variant", "fused", *settings(**params))
    assert {variant for variant, _, _ in checks} >= {"fused"}
