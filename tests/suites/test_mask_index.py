"""The mask-index suite, on the CPU device."""

import random

import pytest
from suite_cases import GOLDENS, TensorFile, counts, results, settings, verified

VARIANTS = ["baseline", "optimized", "fused"]
COSTS = ("device_ops", "d2h_copies", "h2d_copies", "host_syncs")
TINY_HEADS = {"k_heads": 1, "v_heads": 1, "k_dim": 8, "v_dim": 8}


def batch(lengths, flags, repeats=None):
    return {"seq_lens": lengths, "is_spec": flags, "seq_counts": repeats or [1] * len(lengths)}


def costs(found):
    return [counts(found[variant], *COSTS) for variant in VARIANTS]


def table_misses(found):
    return [found[f"{variant}/core"]["metrics"]["d2h_copies"] for variant in VARIANTS[:2]]


@pytest.mark.parametrize("name", ["smoke", "all-spec", "no-spec"])
def test_golden(kgate, name):
    checks = verified(kgate, "--tensors", GOLDENS / "mask-index" / f"{name}.safetensors")
    assert {(variant, "y", "out.y") for variant in VARIANTS} <= checks
    outputs = {key for key in TensorFile(f"mask-index/{name}").tensors if key.startswith("out.")}
    assert outputs <= {against for _, _, against in checks}


@pytest.mark.parametrize("output", ["y", "order", "chunks16", "chunks64", "table_misses", "d2h"])
def test_one_bit_of_a_golden_counts(kgate, output):
    file = TensorFile("mask-index/smoke")
    file.values(f"out.{output}")[-1] ^= 1
    words = ("verify", "--tensors", file.save(kgate))
    report = kgate.json(*words, status=1, env={"KGATE_STRICT": "0"})
    failed = [check for check in report["checks"] if check["state"] not in ("ok", "skipped")]
    assert {check["against"] for check in failed} == {f"out.{output}"}


def test_smoke_counts(kgate):
    found = results(kgate, "mask-index")
    assert costs(found) == [(345, 84, 18, 99), (210, 30, 12, 39), (6, 0, 1, 0)]
    per_layer = {
        name: tuple(found[name]["per_instance"][metric]["max"] for metric in COSTS[:2])
        for name in ("baseline/split", "baseline/merge", "optimized/split", "optimized/merge")
    }
    assert list(per_layer.values()) == [(21, 6), (7, 2), (12, 0), (2, 0)]
    metadata = [counts(found[f"{variant}/metadata"], *COSTS[:2]) for variant in VARIANTS]
    assert metadata == [(75, 24), (78, 24), (0, 0)]


def test_counts_of_the_full_batch(kgate):
    """Counts do not depend on the heads, which are what make the full size slow."""
    found = results(kgate, "mask-index", "--size", "full", **TINY_HEADS)
    assert costs(found) == [(1605, 384, 78, 459), (690, 30, 12, 39), (36, 0, 1, 0)]
    assert table_misses(found) == [72, 6]


def test_six_entries_hold_every_group(kgate):
    found = results(kgate, "mask-index", layers=36, baseline_cache=5, optimized_cache=6)
    assert table_misses(found) == [39, 6]


def test_a_third_chunk_size_overflows_both_caches(kgate):
    found = results(kgate, "mask-index", layers=36, **batch([3, 20], [1, 0]))
    assert table_misses(found) == [108, 75]


def test_decodes_need_no_tables(kgate):
    found = results(kgate, "mask-index", **batch([3, 1], [1, 0], [2, 4]))
    assert costs(found)[:2] == [(75 + 6 * 36, 24 + 6 * 8, 3, 72), (78 + 6 * 16, 24, 3, 24)]


def test_a_pack_of_one_row_needs_no_copies(kgate):
    found = results(kgate, "mask-index", **batch([3, 1], [1, 0]))
    assert [cost[0] for cost in costs(found)] == [75 + 6 * 33, 78 + 6 * 13, 6]


@pytest.mark.parametrize(("flag", "metadata"), [(1, (30, 15)), (0, (0, 0))])
def test_a_batch_of_one_kind_is_never_split(kgate, flag, metadata):
    found = results(kgate, "mask-index", **batch([3, 2], [flag, flag]))
    for variant in VARIANTS[:2]:
        assert counts(found[f"{variant}/metadata"], *COSTS[:2]) == metadata
        assert counts(found[f"{variant}/split"], *COSTS) == (0, 0, 0, 0)
        assert counts(found[f"{variant}/merge"], *COSTS) == (0, 0, 0, 0)


@pytest.mark.parametrize("seed", range(12))
def test_random_shapes(kgate, seed):
    rng = random.Random(seed)
    flags = [rng.randint(0, 1) for _ in range(rng.randint(1, 9))]
    lengths = [rng.randint(2, 5) if flag else rng.choice([1, 1, 2, 16, 17, 65]) for flag in flags]
    k_heads = rng.randint(1, 3)
    k_dim, v_dim = [(8, 24), (16, 8), (16, 24), (1, 1), (5, 7), (8, 12)][seed % 6]
    words = settings(
        layers=rng.randint(1, 3),
        groups=rng.randint(1, 3),
        spec_tokens=4,
        k_heads=k_heads,
        v_heads=k_heads * rng.randint(1, 3),
        k_dim=k_dim,
        v_dim=v_dim,
        **batch(lengths, flags),
    )
    checks = verified(kgate, "mask-index", *words)
    assert {("optimized", "y", "baseline"), ("fused", "y", "baseline")} <= checks


def test_more_sequences_than_one_scan_tile(kgate):
    mixed = batch([2, 1, 3, 18], [1, 0, 1, 0], [4097, 4099, 7, 2])
    words = settings(layers=1, groups=1, **TINY_HEADS, **mixed)
    checks = verified(kgate, "mask-index", *words)
    assert {"y", "order", "chunks16", "chunks64", "chunk_offsets"} == {
        output for variant, output, _ in checks if variant == "optimized"
    }


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"v_heads": 3}, "not a multiple of k_heads=2"),
        ({"seq_lens": [3, 70]}, "lists of one length"),
        (batch([1], [1]), "its length cannot be 1"),
        (batch([4], [1]), "its length cannot be 4"),
        (batch([3], [1], [0]), "sequences, not 0"),
        (batch([2**24], [0], [2**20]), "too many"),
        ({"k_dim": 4096, "k_heads": 1024, "v_heads": 1024, **batch([999], [0])}, "too many"),
    ],
)
def test_bad_parameters(kgate, params, cause):
    assert cause in kgate.refuses("verify", "mask-index", "--device", "cpu", *settings(**params))


@pytest.mark.parametrize(
    ("lengths", "flags", "cause"),
    [
        ([], [], "sequences, not 0"),
        ([102], [0, 0], "one length"),
        ([103, -1], [0, 0], "holds -1"),
        ([102, 0], [0, 0], "holds 0"),
        ([100, 2], [0, 2], "holds 2"),
        ([102], [1], "its length cannot be 102"),
        ([101], [0], "qkv"),
    ],
)
def test_bad_batches(kgate, lengths, flags, cause):
    file = TensorFile("mask-index/smoke")
    file.tensors["in.seq_lens"] = ["I32", [len(lengths)], lengths]
    file.tensors["in.is_spec"] = ["I32", [len(flags)], flags]
    assert cause in kgate.refuses("verify", "--device", "cpu", "--tensors", file.save(kgate))
