import random

import pytest
from suite_cases import GOLDENS, TensorFile, counts, results, settings, verified

COUNTED = ("model_nodes", "cpu_fallback_nodes", "kernels", "h2d_copies", "d2h_copies", "host_syncs")


@pytest.mark.parametrize("golden", ["prefill", "decode", "batch"])
def test_goldens(kgate, golden):
    checks = verified(kgate, "--tensors", GOLDENS / "position-ids" / f"{golden}.safetensors")
    for variant in ("baseline", "optimized"):
        for output in ("q", "k", "cos", "sin", "ids"):
            assert (variant, output, f"out.{output}") in checks
    assert {("fused", "q", "out.q"), ("fused", "k", "out.k")} <= checks
    assert {("optimized", "q", "baseline"), ("fused", "k", "baseline")} <= checks


@pytest.mark.parametrize(("layers", "seq"), [(6, 8), (6, 1), (1, 3), (11, 2)])
def test_counts_fall_out_of_the_graph(kgate, layers, seq):
    found = results(kgate, "position-ids", layers=layers, seq=seq)
    kernels = 10 + 10 * layers
    baseline = (18 + 28 * layers, 6 + 14 * layers, kernels, 3 + 2 * layers, 0, 0)
    assert counts(found["baseline"], *COUNTED) == baseline
    assert counts(found["optimized"], *COUNTED) == (25 + 14 * layers, 13, kernels, 4, 0, 0)
    assert counts(found["fused"], *COUNTED) == (layers, 0, layers, 1, 0, 0)


def test_fp32_has_no_casts(kgate):
    found = results(kgate, "position-ids", dtype="fp32")
    assert counts(found["baseline"], "model_nodes", "kernels") == (186 - 24, 70 - 24)


@pytest.mark.parametrize("seed", range(6))
def test_random_shapes(kgate, seed):
    draw = random.Random(seed)
    half = draw.choice([1, 3, 8, 16])
    shape = settings(
        layers=draw.randint(1, 2),
        batch=draw.randint(1, 3),
        seq=draw.randint(1, 40),
        q_heads=draw.randint(1, 5),
        kv_heads=draw.randint(1, 3),
        rotary_dim=2 * half,
        head_dim=2 * half + draw.choice([0, 1, 8]),
        sections=[draw.randint(0, half) for _ in range(3)],
        max_pos=draw.randint(1, 99),
    )
    assert ("fused", "q", "the reference") in verified(kgate, "position-ids", *shape)


@pytest.mark.parametrize("dtype", ["fp16", "fp32"])
@pytest.mark.parametrize(
    ("rotary_dim", "head_dim", "sections"),
    [(16, 16, [8, 0, 0]), (16, 128, [2, 5, 1]), (48, 56, [1, 4, 7]), (64, 256, [11, 11, 10])],
)
def test_whole_packs_with_any_unrotated_rest(kgate, dtype, rotary_dim, head_dim, sections):
    shape = settings(
        layers=1, dtype=dtype, rotary_dim=rotary_dim, head_dim=head_dim, sections=sections
    )
    assert ("fused", "k", "the reference") in verified(kgate, "position-ids", *shape)


@pytest.mark.parametrize("position", [-1, 10**12])
def test_a_position_outside_the_tables_is_refused(kgate, position):
    altered = TensorFile("position-ids/decode")
    altered.values("in.position_ids")[1] = position
    assert "position_ids" in kgate.refuses("verify", "--tensors", altered.save(kgate))
