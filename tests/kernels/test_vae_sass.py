"""What an H100 would run for the VAE. Most of its kernels hold three bodies: for packs of BF16,
which take one 16-byte access, for packs of FP32, which take two, and for single elements."""

import pytest
from sass import (
    TENSOR_CORE,
    count,
    lean_kernels,
    loop_around,
    needs_sass,
    places,
    straight_stretches,
    wide_loads,
    wide_stores,
)

pytestmark = needs_sass

ACCESSES_PER_PACK = 1 + 2
KEPT_PACKS = 5
COPY_AHEAD = r"LDGSTS\..*128.*"


@pytest.mark.parametrize("name", ["vae_norm_silu", "vae_norm"])
def test_the_norm_loads_a_whole_pixel_at_once_and_sums_by_shuffles(name):
    code = lean_kernels("vae_norm")[name]
    assert count(code, r"SHFL\.BFLY") >= 3
    assert count(code, r"BAR.*") == 0
    assert wide_stores(code) >= KEPT_PACKS * ACCESSES_PER_PACK
    assert count(code, r"F2FP\.BF16.*PACK_AB") > 0
    assert {KEPT_PACKS, 2 * KEPT_PACKS} <= {wide_loads(part) for part in straight_stretches(code)}


@pytest.mark.parametrize(
    ("family", "name", "loaded", "stored"),
    [
        ("vae_pointwise", "vae_bias_add_channels_last", 2, 1),
        ("vae_pointwise", "vae_clamp", 2, 1),
        ("vae_pointwise", "vae_clamp_padded", 1, 1),
        ("vae_pointwise", "vae_residual_add", 4, 1),
        ("vae_pointwise", "vae_residual_add_padded", 4, 1),
        ("vae_resample", "vae_upsample_channels_last", 1, 4),
        ("vae_resample", "vae_fold_filter", 9, 16),
        ("vae_resample", "vae_duplicate_add_channels_last", 5, 1),
        ("vae_resample", "vae_join_phases_add", 5, 1),
        ("vae_resample", "vae_average_add_channels_last", 6, 1),
    ],
)
def test_the_other_fused_passes_move_whole_packs(family, name, loaded, stored):
    code = lean_kernels(family)[name]
    assert wide_loads(code) >= loaded * ACCESSES_PER_PACK
    assert wide_stores(code) >= stored * ACCESSES_PER_PACK


def test_flash_attention_copies_ahead_of_both_products():
    code = lean_kernels("attention_flash")["attention_flash"]
    assert count(code, r"LDG(\..*)?") == 0
    assert wide_stores(code) == count(code, r"STG.*") > 0
    scoring = loop_around(code, TENSOR_CORE)
    mixing = loop_around(code, r"LDSM\.16\.MT88\.4")
    # Two instructions a tile: 2 x 6 tiles of a stage, and 2 x 9 for each half of the weights.
    for loop, products in ((scoring, 24), (mixing, 72)):
        assert count(loop, TENSOR_CORE) == products
        assert places(loop, COPY_AHEAD)[-1] < places(loop, TENSOR_CORE)[0]
        assert count(loop, r"BAR.*") == 1
        assert count(loop, r"STS.*") == 0
