"""What nvcc makes of the VAE's kernels. Each holds three bodies: for packs of BF16, which take one
16-byte access, for packs of FP32, which take two, and for single elements."""

import re

import pytest
from driver import BUILD
from ptx import assert_lean, compiled_kernels, count, needs_nvcc, wide_loads, wide_stores

pytestmark = needs_nvcc

ACCESSES_PER_PACK = 1 + 2
KEPT_PACKS = 5


def lean_kernels(family):
    kernels = compiled_kernels(family)
    for name, code in kernels.items():
        assert_lean(name, code)
    return kernels


def test_the_norm_loads_a_whole_pixel_at_once_and_sums_by_shuffles():
    kernels = lean_kernels("vae_norm")
    for name in ("vae_norm_silu", "vae_norm"):
        code = kernels[name]
        assert count(code, r"shfl\.sync\.bfly") >= 3, name
        assert count(code, r"bar\.sync") == 0, name
        assert wide_stores(code) >= KEPT_PACKS * ACCESSES_PER_PACK, name
        assert count(code, r"cvt\.rn\.bf16x2") > 0, name
        loads_between_branches = {wide_loads(stretch) for stretch in re.split(r"\bbra\b", code)}
        assert {KEPT_PACKS, 2 * KEPT_PACKS} <= loads_between_branches, name


@pytest.mark.parametrize(
    ("family", "packs"),
    [
        (
            "vae_pointwise",
            {
                "vae_bias_add_channels_last": (2, 1),
                "vae_clamp": (2, 1),
                "vae_residual_add": (4, 1),
                "vae_residual_add_padded": (4, 1),
            },
        ),
        (
            "vae_resample",
            {
                "vae_upsample_channels_last": (1, 4),
                "vae_duplicate_add_channels_last": (5, 1),
                "vae_average_add_channels_last": (6, 1),
            },
        ),
    ],
)
def test_the_other_fused_passes_move_whole_packs(family, packs):
    kernels = lean_kernels(family)
    for name, (loaded, stored) in packs.items():
        assert wide_loads(kernels[name]) >= loaded * ACCESSES_PER_PACK, name
        assert wide_stores(kernels[name]) >= stored * ACCESSES_PER_PACK, name


def test_no_kernel_spills_on_any_architecture():
    reports = sorted((BUILD / "obj" / "kernels").glob("vae_*.fatbin.log"))
    assert len(reports) == 5
    for report in reports:
        sizes = re.findall(r"(\d+) bytes (?:stack frame|spill)", report.read_text())
        assert set(sizes) == {"0"}, report.name
