"""The pos-embed suite, on the CPU device."""

import random

import pytest
from driver import result
from suite_cases import GOLDENS, TensorFile, counts, results, settings, verified

VARIANTS = ["baseline", "optimized", "fused"]


def launches(kgate, **params):
    found = results(kgate, "pos-embed", **params)
    return [counts(found[variant], "device_ops", "d2d_copies") for variant in VARIANTS]


@pytest.mark.parametrize("name", ["smoke", "real-grid", "merge-one"])
def test_golden(kgate, name):
    checks = verified(kgate, "--tensors", GOLDENS / "pos-embed" / f"{name}.safetensors")
    assert checks == {
        *((variant, "embed", "out.embed") for variant in VARIANTS),
        ("baseline", "embed", "out.embed_baseline"),
        ("optimized", "embed", "out.embed_optimized"),
    }


def test_one_bit_of_a_golden_counts(kgate):
    file = TensorFile("pos-embed/smoke")
    file.values("out.embed_optimized")[1000] ^= 1
    report = kgate.json("verify", "--tensors", file.save(kgate), status=1)
    failed = [check for check in report["checks"] if check["state"] not in ("ok", "skipped")]
    assert [check["name"] for check in failed] == ["pos-embed/optimized"]


def test_smoke_counts(kgate):
    found = results(kgate, "pos-embed")
    metrics = ("kernels", "d2h_copies", "h2d_copies", "host_syncs")
    assert [counts(found[variant], *metrics) for variant in VARIANTS] == [
        (95, 0, 0, 0),
        (77, 0, 0, 0),
        (1, 0, 1, 0),
    ]


def test_launches_grow_with_the_images_unless_fused(kgate):
    words = settings(images=[1, 5, 129], shapes=[1, 4, 6], hidden=8)
    run = kgate.json("run", "pos-embed", "--rounds", 0, *words, env={"KGATE_STRICT": "0"})
    # One image is joined by a plain copy, and one launch joins at most 128.
    for images, joins, copies in [(1, 0, 1), (5, 1, 0), (129, 2, 0)]:
        found = [result(run, f"pos-embed/{variant}", images=images) for variant in VARIANTS]
        assert [counts(entry, "device_ops", "d2d_copies") for entry in found] == [
            (31 * images + joins, copies),
            (25 * images + joins, copies),
            (1, 0),
        ]


@pytest.mark.parametrize(
    ("merge", "shape", "baseline", "optimized"),
    [
        pytest.param(1, [1, 3, 5], (30, 1), (24, 1), id="tiles of one patch are a view"),
        pytest.param(2, [1, 6, 2], (30, 1), (24, 1), id="one column of tiles is a view"),
        pytest.param(2, [3, 2, 4], (32, 1), (26, 1), id="frames take a launch"),
        pytest.param(1, [4, 1, 1], (31, 1), (25, 0), id="one repeated patch is a view"),
    ],
)
def test_views_launch_nothing(kgate, merge, shape, baseline, optimized):
    assert launches(kgate, images=1, merge=merge, shapes=shape) == [baseline, optimized, (1, 0)]


def test_fused_plans_a_repeated_shape_once(kgate):
    def planned_bytes(*shapes):
        found = results(kgate, "pos-embed", "--variant", "fused", images=2, shapes=list(shapes))
        return found["fused"]["metrics"]["h2d_bytes"]

    assert planned_bytes(1, 4, 6, 2, 4, 6) < planned_bytes(1, 4, 6, 2, 6, 4)


@pytest.mark.parametrize("seed", range(12))
def test_random_shapes(kgate, seed):
    rng = random.Random(seed)
    merge = rng.choice([1, 1, 2, 3])
    shapes = []
    for _ in range(rng.randint(1, 4)):
        shapes += [rng.choice([1, 1, 3]), merge * rng.randint(1, 6), merge * rng.randint(1, 6)]
    words = settings(
        grid_side=rng.choice([1, 2, 5, 48]),
        hidden=[1, 3, 4, 6, 8, 24, 56, 129][seed % 8],
        merge=merge,
        shapes=shapes,
        images=rng.randint(1, 5),
    )
    assert {check[0] for check in verified(kgate, "pos-embed", *words)} == set(VARIANTS)


@pytest.mark.parametrize("hidden", [1601, 12808])
def test_rows_wider_than_a_block(kgate, hidden):
    words = settings(grid_side=3, hidden=hidden, shapes=[2, 2, 4], images=1)
    assert len(verified(kgate, "pos-embed", *words)) == len(VARIANTS)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"shapes": [1, 3, 4]}, "does not divide into tiles of merge=2"),
        ({"shapes": [1, 4]}, "frames, height and width"),
        ({"shapes": [0, 4, 4]}, "shapes"),
        ({"images": 0}, "images"),
        ({"shapes": [32768] * 3, "images": 65536}, "too many"),
        ({"grid_side": 1024, "hidden": 65536}, "table"),
    ],
)
def test_bad_parameters(kgate, params, cause):
    assert cause in kgate.refuses("verify", "pos-embed", "--device", "cpu", *settings(**params))


@pytest.mark.parametrize(
    ("tensor", "cause"),
    [
        (["I32", [0, 3], []], "[images, 3]"),
        (["I32", [3, 2], [2] * 6], "[images, 3]"),
        (["I32", [1, 3], [1, -8, 6]], "holds -8"),
        (["I32", [1, 3], [2**31 - 1] * 3], "holds 2147483647"),
        (["F32", [1, 3], [1, 2.5, 2]], "holds 2.5"),
        (["F32", [1, 3], [float("nan"), 2, 2]], "holds nan"),
        (["I32", [1, 3], [1, 8, 7]], "does not divide"),
    ],
)
def test_bad_image_lists(kgate, tensor, cause):
    file = TensorFile("pos-embed/smoke")
    file.tensors["in.grid_thw"] = tensor
    assert cause in kgate.refuses("verify", "--device", "cpu", "--tensors", file.save(kgate))
