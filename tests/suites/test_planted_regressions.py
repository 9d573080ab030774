"""Each kind of regression, planted in a real variant, fails the gate with the shipped rules."""

import shutil

import pytest
from driver import BUILD, ROOT, Kgate, result


@pytest.fixture
def planted(tmp_path):
    shutil.copytree(ROOT / "baselines", tmp_path / "baselines")
    return Kgate(tmp_path, BUILD / "tests" / "kgate-planted")


def test_the_unplanted_suites_pass_the_claims_and_the_accepted_counts(planted):
    run = planted.json("run", "--rounds", 0)
    assert run["complete"] and run["device"]["kind"] == "cpu"
    gate = planted.json("gate")
    assert gate["verdict"] == "pass"
    judged = str(gate["checks"])
    for suite in planted.json("list")["suites"]:
        assert f"{suite['name']}/optimized" in judged


def test_the_claims_alone_cover_every_variant_of_every_suite(kgate):
    kgate("run", "--rounds", 0)
    judged = str(kgate.json("gate")["checks"])
    for suite in kgate.json("list")["suites"]:
        for variant in suite["variants"]:
            assert f"{suite['name']}/{variant['name']}" in judged


@pytest.mark.parametrize(
    ("fault", "suite", "run_status", "named"),
    [
        ("download", "mask-index", 0, ["mask-index/optimized/split", "d2h_copies"]),
        ("launch", "pos-embed", 0, ["pos-embed/optimized", "kernels", "78", "empty_kernel"]),
        ("fallback", "patch-embed", 0, ["patch-embed/optimized", "slow_conv_fallbacks", "vol2col"]),
        ("wrong", "pos-embed", 1, ["pos-embed/optimized", "wrong output", "element 77 is 9"]),
        ("nan", "pos-embed", 1, ["pos-embed/optimized", "wrong output", "element 77 is NaN"]),
    ],
)
def test_a_planted_regression_fails_the_gate_by_name(planted, fault, suite, run_status, named):
    planted("run", suite, "--rounds", 0, env={"KGATE_PLANT": fault}, status=run_status)
    verdict = planted("gate", status=1).stdout
    for words in named:
        assert words in verdict


def test_a_wrong_variant_is_never_timed(planted):
    run = planted.json("run", "pos-embed", "--rounds", 2, env={"KGATE_PLANT": "wrong"}, status=1)
    assert "latency_ns" not in result(run, "pos-embed/optimized")["metrics"]
    assert result(run, "pos-embed/fused")["metrics"]["latency_ns"] > 0


def test_a_crash_loses_no_other_result_and_passes_no_gate(planted):
    words = ["pos-embed", "position-ids", "--rounds", 0]
    planted("run", *words, env={"KGATE_PLANT": "crash"}, status=3)
    run = planted.json("show")
    assert not run["complete"]
    assert "crashed" in result(run, "pos-embed/optimized")["message"]
    assert result(run, "pos-embed/fused")["metrics"]["kernels"] == 1
    assert result(run, "position-ids/optimized")["metrics"]["h2d_copies"] == 4
    planted("gate", status=3)
