"""The vae-decode and vae-encode suites, on the CPU device."""

import json
import random
import struct

import pytest
from driver import ROOT, result

SUITES = ["vae-decode", "vae-encode"]
VARIANTS = ["baseline", "optimized", "fused"]
GOLDENS = ROOT / "tests" / "goldens"


@pytest.fixture(autouse=True)
def strict_only_on_request(kgate):
    """The strict device remaps memory around each of a whole network's hundreds of launches."""
    kgate.env.pop("KGATE_STRICT", None)


def settings(**params):
    return [word for key, value in params.items() for word in ("--set", f"{key}={value}")]


def counted(kgate, suite, **params):
    run = kgate.json("run", suite, "--device", "cpu", "--rounds", 0, *settings(**params))
    return [result(run, f"{suite}/{variant}")["metrics"] for variant in VARIANTS]


def verified(kgate, *words):
    report = kgate.json("verify", "--device", "cpu", *words)
    assert report["verdict"] == "pass"
    assert {check["name"].split("/")[1] for check in report["checks"]} == set(VARIANTS)
    fused = [check for check in report["checks"] if check["against"] == "optimized"]
    assert fused
    for check in fused:
        if check["name"].startswith("vae-encode") or check["output"] == "mid":
            assert check["rel_l2"] == check["limit"] == 0
    return report["checks"]


def read_header(content):
    start = 8 + struct.unpack_from("<Q", content)[0]
    return start, json.loads(content[8:start])


@pytest.mark.parametrize(
    "name",
    [
        "vae-decode/aligned",
        "vae-decode/real-depth",
        "vae-decode/real-mult",
        "vae-encode/aligned",
        "vae-encode/real-mult",
    ],
)
def test_golden_holds_for_every_stage_variant_and_dtype(kgate, name):
    path = GOLDENS / f"{name}.safetensors"
    outputs = {key for key in read_header(path.read_bytes())[1] if key.startswith("out.")}
    checks = [check for check in verified(kgate, "--tensors", path) if check["against"] in outputs]
    assert len(checks) == len(outputs) * len(VARIANTS) * 2
    in_fp32 = [check["rel_l2"] for check in checks if check["setting"] == "dtype=fp32"]
    assert max(in_fp32) < 2e-5


@pytest.mark.parametrize("suite", SUITES)
def test_the_strict_device_finds_no_fault(kgate, suite):
    shape = {"dim_mult": "1,2,2", "time_factors": "2,1", "res_blocks": 1}
    verified(kgate, suite, "--strict", *settings(**shape))


def test_fp32_mode_sees_a_lost_bias_that_bf16_lets_through(kgate):
    content = bytearray((GOLDENS / "vae-decode" / "real-depth.safetensors").read_bytes())
    start, header = read_header(content)
    first = start + header["in.up3.res0.skip.bias"]["data_offsets"][0]
    content[first : first + 4] = bytes(4)
    path = kgate.write("lost.safetensors", bytes(content))
    checks = kgate.json("verify", "--device", "cpu", "--tensors", path, status=1)["checks"]
    failed = {(check["name"], check["setting"]) for check in checks if check["state"] != "ok"}
    assert failed == {(f"vae-decode/{variant}", "dtype=fp32") for variant in VARIANTS}


@pytest.mark.parametrize(
    ("suite", "device_ops", "copies"),
    [("vae-decode", [337, 164, 114], [4, 0, 0]), ("vae-encode", [271, 153, 86], [6, 2, 0])],
)
def test_counts(kgate, suite, device_ops, copies):
    baseline, optimized, fused = variants = counted(kgate, suite)
    assert [metrics["device_ops"] for metrics in variants] == device_ops
    assert [metrics["d2d_copies"] for metrics in variants] == copies
    for name in ("h2d_copies", "d2h_copies", "host_syncs", "memsets", "allocations"):
        assert [metrics[name] for metrics in variants] == [0, 0, 0]
    assert baseline["layout_transposes"] > 0
    assert optimized["layout_transposes"] == fused["layout_transposes"] == 0
    peaks = [metrics["peak_memory_bytes"] for metrics in variants]
    assert peaks[0] > max(peaks[1:])


def limits_against(checks, peer):
    return {check["output"]: check["limit"] for check in checks if check["against"] == peer}


def test_fused_keeps_its_bits_up_to_the_first_fold(kgate):
    """A latent of 1x2 is too small to fold. The next level, of 2x4, is not."""
    shape = {"dim_mult": "1,1,1,1", "time_factors": "1,1,1", "latent_h": 1, "latent_w": 2}
    checks = verified(kgate, "vae-decode", *settings(dtype="bf16", **shape))
    limits = limits_against(checks, "optimized")
    assert limits["mid"] == limits["up0"] == 0
    # Three roundings in each variant, and the folded filter's.
    assert limits["up1"] == pytest.approx((7 / 3) ** 0.5 / 256, rel=1e-3)
    assert limits["up1"] < limits["up2"] < limits["image"]
    assert limits["image"] < limits_against(checks, "baseline")["image"]


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"latent_h": 1, "latent_w": 1},
        {"dim_mult": "1,1", "time_factors": 1, "base_dim": 64, "latent_h": 3, "res_blocks": 1},
        {"dim_mult": "1,1", "time_factors": 1, "latent_h": 9, "latent_w": 9, "res_blocks": 1},
        {"dim_mult": 1, "out_channels": 9, "latent_h": 9, "res_blocks": 1},
    ],
)
def test_folding_and_padding_take_no_more_memory_than_optimized(kgate, params):
    _, optimized, fused = counted(kgate, "vae-decode", **params)
    assert fused["peak_memory_bytes"] <= optimized["peak_memory_bytes"]


@pytest.mark.parametrize("channels", [1, 3, 4, 8, 11])
def test_the_padded_last_convolution_gives_any_number_of_channels(kgate, channels):
    shape = {"dim_mult": "1,1", "time_factors": 1, "base_dim": 16, "res_blocks": 1, "batch": 2}
    words = settings(dtype="bf16", out_channels=channels, latent_h=5, latent_w=7, **shape)
    verified(kgate, "vae-decode", "--strict", *words)


def test_activations_are_freed_as_the_decoder_goes(kgate):
    """Deeper levels add weights, held in two orders, and no activations."""
    shape = {"dim_mult": "1,1", "time_factors": 1, "latent_h": 8, "latent_w": 8}
    shallow = counted(kgate, "vae-decode", res_blocks=2, **shape)
    deep = counted(kgate, "vae-decode", res_blocks=3, **shape)
    added_bytes = 2 * (2 * 2 * 8 * 8 * 9 + 4 * 8) * 2
    for before, after in zip(shallow, deep, strict=True):
        assert after["peak_memory_bytes"] - before["peak_memory_bytes"] == added_bytes


@pytest.mark.parametrize("suite", SUITES)
def test_a_shut_gate_runs_the_baseline_and_gives_its_bits(kgate, suite):
    variants = counted(kgate, suite, quality="lossless", dtype="fp32")
    for name in ("device_ops", "layout_transposes", "rel_l2"):
        assert len({metrics[name] for metrics in variants}) == 1
    checks = verified(kgate, suite, *settings(quality="lossless", dtype="fp32"))
    limits = {check["limit"] for check in checks if check["against"] == "baseline"}
    assert limits == {0}


@pytest.mark.parametrize("quality", ["high", "extra-high"])
def test_an_open_gate_is_judged_by_psnr_and_ssim(kgate, quality):
    _, optimized, _ = counted(kgate, "vae-decode", quality=quality)
    assert optimized["device_ops"] == 164
    assert 39 < optimized["psnr_db"] < 70
    assert 0.997 < optimized["ssim"] < 1


def test_an_open_gate_changes_the_bits(kgate):
    """Otherwise the shut gate's equality would prove nothing."""
    checks = verified(kgate, "vae-decode", *settings(dtype="fp32"))
    assert all(check["rel_l2"] > 0 for check in checks if check["against"] == "baseline")


def test_a_size_beyond_the_device_is_skipped_with_a_smaller_one(kgate):
    words = ["vae-decode", "--device", "cpu", "--size", "full", *settings(batch=4096)]
    for check in kgate.json("verify", *words, status=3)["checks"]:
        assert check["state"] == "skipped"
        assert "of memory" in check["message"]
        assert "--set batch=1 --set latent_h=" in check["message"]
    assert "would fit" in kgate("run", *words, "--rounds", 0, status=None).stdout


@pytest.mark.parametrize(
    ("suite", "params", "cause"),
    [
        ("vae-decode", {"time_factors": "2,2"}, "5 levels of dim_mult need 4"),
        ("vae-decode", {"time_factors": "2,2,3,1"}, "time_factors"),
        ("vae-decode", {"dim_mult": "1,1,1,1,1,1,1,1,1"}, "at most 8"),
        ("vae-decode", {"dim_mult": "1,1,3", "time_factors": "1,1"}, "do not suit up1"),
        ("vae-decode", {"res_blocks": 0}, "res_blocks"),
        ("vae-decode", {"latent_h": 2**40}, "latent_h"),
        ("vae-encode", {"image_w": 40}, "image_w is 40, but these levels need a multiple of 16"),
        ("vae-encode", {"dim_mult": "1,2", "time_factors": 2}, "do not suit down1"),
        ("vae-encode", {"quality": "low"}, "quality"),
    ],
)
def test_bad_parameters_are_refused(kgate, suite, params, cause):
    assert cause in kgate.refuses("verify", suite, "--device", "cpu", *settings(**params))


def shortcuts_are_whole(suite, multiples, factors):
    if suite == "vae-decode":
        widths = [multiples[-1], *reversed(multiples)]
        return all(4 * f * widths[n + 1] % widths[n] == 0 for n, f in enumerate(factors))
    widths, terms = [1, *multiples], [4 * f for f in factors] + [1]
    return all(widths[n] * count % widths[n + 1] == 0 for n, count in enumerate(terms))


def random_shape(suite, seed):
    draw = random.Random(f"{suite} {seed}")
    levels = draw.randint(1, 3)
    while True:
        multiples = [draw.choice([1, 2, 3, 4, 6]) for _ in range(levels)]
        factors = [draw.randint(1, 2) for _ in range(levels - 1)]
        if shortcuts_are_whole(suite, multiples, factors):
            break
    height, width = draw.randint(1, 5), draw.choice([1, 2, 3, 4, 7])
    scale, channels = 2 ** (levels - 1), draw.randint(1, 5)
    return {
        "batch": draw.randint(1, 3),
        "z_dim": draw.randint(2, 9),
        "base_dim": draw.choice([3, 4, 5, 8, 8, 11, 16]),
        "dim_mult": ",".join(map(str, multiples)),
        "time_factors": ",".join(map(str, factors or [1])),
        "res_blocks": draw.randint(1, 2),
        **(
            {"latent_h": height, "latent_w": width, "out_channels": channels}
            if suite == "vae-decode"
            else {"image_h": height * scale, "image_w": width * scale, "in_channels": channels}
        ),
    }


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("suite", SUITES)
def test_random_shapes_in_fp32(kgate, suite, seed):
    verified(kgate, suite, *settings(dtype="fp32", **random_shape(suite, seed)))


@pytest.mark.parametrize(
    ("suite", "params"),
    [
        # The shortcuts in packs: halving with each time factor, quartering and doubling.
        ("vae-decode", {"base_dim": 8, "dim_mult": "1,1,2,4,4", "time_factors": "1,2,1,2"}),
        ("vae-decode", {"base_dim": 8, "dim_mult": "1,2,1,4,4", "time_factors": "2,1,2,1"}),
        ("vae-encode", {"base_dim": 8, "dim_mult": "2,4,1,2,1", "time_factors": "2,1,2,2"}),
        ("vae-encode", {"base_dim": 4, "dim_mult": "2,4,4,8,8", "time_factors": "2,2,2,1"}),
        # Odd widths, and enough of them for threads to share a pixel.
        ("vae-decode", {"base_dim": 67, "dim_mult": "1,2", "time_factors": 2, "latent_w": 5}),
        ("vae-encode", {"base_dim": 67, "dim_mult": "2,1", "time_factors": 1, "image_h": 2}),
    ],
)
def test_unusual_widths_in_both_dtypes(kgate, suite, params):
    checks = verified(kgate, suite, *settings(res_blocks=1, **params))
    assert {check["setting"] for check in checks} == {"dtype=bf16", "dtype=fp32"}
