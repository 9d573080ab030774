"""What nvcc makes of the fused kernels, other than those of the VAE."""

from ptx import assert_lean, compiled_kernels, count, needs_nvcc, wide_loads, wide_stores

pytestmark = needs_nvcc


def kernels_of(family):
    fused = {name: code for name, code in compiled_kernels(family).items() if "fused" in name}
    for name, code in fused.items():
        assert_lean(name, code)
    return fused


def stores_are_all_wide(code):
    return wide_stores(code) == count(code, r"st\.global") > 0


def test_pos_embed_moves_whole_vectors():
    kernels = kernels_of("pos_embed")
    assert set(kernels) == {"pos_embed_fused", "pos_embed_fused_unaligned"}
    code = kernels["pos_embed_fused"]
    assert wide_loads(code) >= 4
    assert count(code, r"ld\.global(?:\.nc)?\.[a-z]16") == 0
    assert stores_are_all_wide(code)


def test_mask_index_moves_whole_vectors():
    kernels = kernels_of("mask_index")
    assert set(kernels) == {"mask_index_fused", "mask_index_fused_unaligned"}
    code = kernels["mask_index_fused"]
    # Each row has q, k and v for its one beta.
    assert wide_loads(code) >= 3 * count(code, r"ld\.global(?:\.nc)?\.[a-z]16") > 0
    assert stores_are_all_wide(code)


def test_patch_embed_runs_on_tensor_cores():
    kernels = kernels_of("patch_embed")
    assert len(kernels) == 3
    for name, code in kernels.items():
        assert count(code, r"wmma\.mma\.\S*m16n16k16\.f32\.bf16\.bf16\.f32") > 0, name
        shared_loads = count(code, r"wmma\.load\.\S*\.shared\.")
        assert shared_loads == count(code, r"wmma\.load\.") > 0, name
        assert wide_stores(code) > 0, name
    for name in ("patch_embed_fused", "patch_embed_fused_large"):
        assert count(kernels[name], r"ld\.global(?:\.nc)?\.f32") == 0, name
        assert wide_loads(kernels[name]) >= 12, name


def test_position_ids_moves_whole_vectors():
    """The one kernel also holds the scalar code for unaligned heads."""
    code = kernels_of("rotary")["position_ids_fused"]
    assert wide_loads(code) >= 4
    assert wide_stores(code) >= 2
