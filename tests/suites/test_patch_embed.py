"""The patch-embed suite, on the CPU device."""

import random

import pytest
from suite_cases import GOLDENS, TensorFile, counts, results, settings, verified

VARIANTS = ["baseline", "optimized", "fused", "channels-last", "fp32"]
COSTS = ("device_ops", "slow_conv_fallbacks", "d2d_copies")
SMALL = {"patches": 3, "patch": 2, "embed_dim": 24}


@pytest.mark.parametrize("name", ["real-k", "single", "wide"])
def test_golden(kgate, name):
    # The strict device would remap its memory around each of the fallback's 13,824 copies.
    if name == "wide":
        kgate.env["KGATE_STRICT"] = "0"
    checks = verified(kgate, "--tensors", GOLDENS / "patch-embed" / f"{name}.safetensors")
    assert checks == {
        *((variant, "y", "out.y") for variant in VARIANTS),
        ("optimized", "y", "baseline"),
        ("fused", "y", "baseline"),
    }


def test_x_is_rounded_to_the_nearest_bf16_first(kgate):
    """Each x moves toward zero by a fifth of a BF16 step at most, so only FP32 may notice."""
    file = TensorFile("patch-embed/single")
    file.values("in.x")[:] = [x * (1 - 0.2 * 2**-8) for x in file.values("in.x")]
    original = GOLDENS / "patch-embed" / "single.safetensors"
    before = kgate.json("verify", "--tensors", original)["checks"]
    after = kgate.json("verify", "--tensors", file.save(kgate), status=1)["checks"]
    moved = {new["name"] for old, new in zip(before, after, strict=True) if old != new}
    assert moved == {"patch-embed/fp32"}


def test_smoke_counts(kgate):
    found = results(kgate, "patch-embed")
    assert [counts(found[variant], *COSTS) for variant in VARIANTS] == [
        (33, 16, 1024),
        (2, 0, 0),
        (1, 0, 0),
        (4, 0, 0),
        (2, 0, 0),
    ]
    for variant in VARIANTS:
        assert counts(found[variant], "d2h_copies", "h2d_copies", "host_syncs") == (0, 0, 0)


@pytest.mark.parametrize(
    ("params", "falls_back"),
    [
        ({"cudnn_version": 90799}, False),
        ({"cudnn_version": 90800}, True),
        ({"cudnn_version": 91499}, True),
        ({"cudnn_version": 91500}, False),
        ({"temporal_patch": 1, "patch": 1}, False),
        ({"temporal_patch": 2, "patch": 1}, True),
        ({"temporal_patch": 1, "patch": 2}, True),
        ({"temporal_patch": 1, "patch": 1, "cudnn_version": 0}, True),
    ],
)
def test_dispatch_rule(kgate, params, falls_back):
    found = results(kgate, "patch-embed", "--variant", "baseline", **{**SMALL, **params})
    assert counts(found["baseline"], *COSTS) == ((7, 3, 72) if falls_back else (3, 0, 0))


def test_controls_are_skipped_without_cudnn(kgate):
    found = results(kgate, "patch-embed", cudnn_version=0, **SMALL)
    assert [found[variant]["state"] for variant in VARIANTS] == ["ok"] * 3 + ["skipped"] * 2


def test_without_a_bias_one_fill_replaces_the_copies(kgate):
    found = results(kgate, "patch-embed", bias=0, **SMALL)
    assert counts(found["baseline"], *COSTS, "memsets") == (7, 3, 0, 1)
    assert [found[variant]["metrics"]["device_ops"] for variant in VARIANTS[1:]] == [2, 1, 3, 1]


def test_no_patches_launch_nothing(kgate):
    found = results(kgate, "patch-embed", patches=0)
    assert {counts(found[variant], *COSTS) for variant in VARIANTS} == {(0, 0, 0)}


def test_many_patches_skip_the_fallback_and_take_large_blocks(kgate):
    """Rows, columns and the depth all end partway through a block."""
    shape = {"patches": 1921, "embed_dim": 899, "in_channels": 5, "patch": 2}
    found = results(kgate, "patch-embed", "--variant", "baseline,fused", **shape)
    assert found["baseline"]["state"] == "skipped"
    assert "--set patches=1668" in found["baseline"]["message"]
    assert found["fused"]["state"] == "ok"
    assert "patch_embed_fused_large" in kgate("show", "--kernels").stdout


@pytest.mark.parametrize("seed", range(10))
def test_random_shapes(kgate, seed):
    rng = random.Random(seed)
    words = settings(
        patches=rng.choice([1, 2, 15, 33, 70]),
        in_channels=rng.randint(1, 4),
        temporal_patch=rng.randint(1, 3),
        patch=[1, 4, 3, 8, 7][seed % 5],
        embed_dim=rng.choice([1, 7, 16, 63, 72, 130]),
        bias=int(seed % 4 > 0),
        cudnn_version=91002 if seed % 3 == 0 else 91500,
    )
    assert {check[0] for check in verified(kgate, "patch-embed", *words)} == set(VARIANTS)


def test_sizes_beyond_32_bits_are_refused(kgate):
    words = settings(patches=2**20, in_channels=4096, temporal_patch=256, patch=256)
    assert "more than 2147483647" in kgate.refuses(
        "verify", "patch-embed", "--device", "cpu", *words
    )


def test_x_must_be_whole_patches(kgate):
    file = TensorFile("patch-embed/single")
    file.tensors["in.x"] = ["F32", [1, 1535], file.values("in.x")[:-1]]
    assert "1535" in kgate.refuses("verify", "--device", "cpu", "--tensors", file.save(kgate))
