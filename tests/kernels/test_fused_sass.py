"""What an H100 would run for the fused kernels, other than those of the VAE."""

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

NARROW_LOAD = r"LDG\..*[US](8|16).*"


def stores_are_all_wide(code):
    return wide_stores(code) == count(code, r"STG.*") > 0


def loads_before_any_store(code):
    """The wide loads that each straight stretch issues ahead of its first store."""
    stretches = [part for part in straight_stretches(code) if wide_stores(part)]
    return [wide_loads(part[: places(part, r"STG.*")[0]]) for part in stretches]


def test_pos_embed_moves_whole_vectors():
    kernels = lean_kernels("pos_embed", "fused")
    assert set(kernels) == {"pos_embed_fused", "pos_embed_fused_unaligned"}
    code = kernels["pos_embed_fused"]
    assert max(wide_loads(part) for part in straight_stretches(code)) >= 4
    assert count(code, NARROW_LOAD) == 0
    assert stores_are_all_wide(code)


def test_mask_index_loads_a_run_of_rows_before_it_stores():
    kernels = lean_kernels("mask_index", "fused")
    assert set(kernels) == {"mask_index_fused", "mask_index_fused_unaligned"}
    code = kernels["mask_index_fused"]
    # Each row has q, k and v for its one beta, and a run is four rows and the one before.
    assert wide_loads(code) >= 3 * count(code, NARROW_LOAD) > 0
    assert max(loads_before_any_store(code)) >= 3 * 5
    assert stores_are_all_wide(code)


def test_every_patch_embed_kernel_runs_on_tensor_cores():
    kernels = lean_kernels("patch_embed", "fused")
    assert len(kernels) == 3
    for name, code in kernels.items():
        assert count(loop_around(code, TENSOR_CORE), r"LDSM\.16\.M88\.4") > 0, name
        assert wide_stores(code) > 0, name


@pytest.mark.parametrize(
    ("name", "stages", "copies", "products"),
    [("patch_embed_fused", 4, 8, 16), ("patch_embed_fused_large", 3, 12, 64)],
)
def test_patch_embed_copies_stages_ahead_of_their_use(name, stages, copies, products):
    code = lean_kernels("patch_embed", "fused")[name]
    loop = loop_around(code, TENSOR_CORE)
    asynchronous = r"LDGSTS\..*128.*"
    assert count(code, asynchronous) == stages * copies
    assert count(loop, asynchronous) == copies
    assert places(loop, asynchronous)[-1] < places(loop, TENSOR_CORE)[0]
    (wait,) = places(loop, r"DEPBAR\.LE")
    assert int(loop[wait].operands.split()[-1], 16) == stages - 2
    assert count(loop, r"BAR.*") == 1
    assert count(loop, r"(LDG|STS)(\..*)?") == 0
    assert count(loop, TENSOR_CORE) == products
    assert count(loop, r"MOV|IMAD\.MOV.*") < 8


def test_position_ids_has_one_path_with_every_load_ahead():
    code = lean_kernels("rotary", "fused")["position_ids_fused"]
    positions, types = 3, 2
    assert count(code, r"LDG.*") - wide_loads(code) == positions * types
    assert stores_are_all_wide(code)
    # Eight vectors of an FP16 head, and two of each of the tables' six rows.
    assert sorted(loads_before_any_store(code))[-types] >= 8 + 12
