"""Every suite's peer.py, under the Python that `make test-peers PEER_PYTHON=...` names."""

import json
import os
import subprocess

import pytest
from driver import ROOT, result
from suite_cases import GOLDENS, TensorFile

PYTHON = os.environ.get("KGATE_PEER_PYTHON", "python3")
SUITES = sorted(path.parent.name for path in ROOT.glob("suites/*/peer.py"))
PAIR = ["baseline", "optimized"]
UNAVAILABLE = 3


def run_peer(suite, *words, status=0):
    done = subprocess.run(
        [PYTHON, "-B", ROOT / "suites" / suite / "peer.py", *words],
        capture_output=True,
        text=True,
        timeout=600,
        env={**os.environ, "CUDA_VISIBLE_DEVICES": ""},
    )
    if done.returncode == UNAVAILABLE and status != UNAVAILABLE:
        pytest.skip(done.stderr.strip())
    assert done.returncode == status, done.stderr
    return done


def traced(kgate, suite):
    """The peer's profiler trace as a stored run, and its findings as (name, rule)."""
    trace = kgate.folder / "trace.json"
    run_peer(suite, "--trace-out", trace)
    run = kgate.json("import", "--name", "peer", trace)
    findings = kgate.json("diagnose")["findings"]
    return run, {(finding["name"], finding["rule"]) for finding in findings}


def test_there_are_peers_and_each_has_goldens():
    assert SUITES
    assert all(any((GOLDENS / suite).glob("*.safetensors")) for suite in SUITES)


@pytest.mark.parametrize(
    "golden",
    [path for suite in SUITES for path in sorted((GOLDENS / suite).glob("*.safetensors"))],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_golden(golden):
    report = json.loads(run_peer(golden.parent.name, "--golden", golden).stdout)
    assert report["passed"]
    assert {check["variant"] for check in report["checks"]} >= set(PAIR)


@pytest.mark.parametrize("suite", SUITES)
def test_trace_has_a_range_for_each_variant(kgate, suite):
    run, _ = traced(kgate, suite)
    assert run["complete"]
    for variant in PAIR:
        assert result(run, f"peer/{variant}")["metrics"]["host_time_ns"] > 0


def test_diagnose_finds_the_fallback_before_and_not_after(kgate):
    run, findings = traced(kgate, "patch-embed")
    fallbacks = [
        result(run, f"peer/{name}")["per_instance"]["slow_conv_fallbacks"] for name in PAIR
    ]
    assert [spread["max"] for spread in fallbacks] == [1, 0]
    assert findings == {("peer/baseline", "slow-conv")}


def test_diagnose_finds_the_masks_before_and_not_after(kgate):
    run, findings = traced(kgate, "mask-index")
    syncs = [result(run, f"peer/{name}")["per_instance"]["sync_ops"]["max"] for name in PAIR]
    assert syncs == [24 + 6 * 8, 24]
    assert {name for name, rule in findings if rule == "hidden-sync"} == {
        "peer/baseline/metadata",
        "peer/baseline/split",
        "peer/baseline/merge",
        "peer/optimized/metadata",
    }


def test_timings_cover_both_variants():
    timings = json.loads(run_peer("pos-embed", "--time").stdout)["timings"]
    assert [(entry["variant"], entry["mode"]) for entry in timings] == [(v, "eager") for v in PAIR]
    for entry in timings:
        assert min(entry["samples_ns"]) <= entry["latency_ns"] <= max(entry["samples_ns"])


@pytest.mark.parametrize("value", [100.0, float("nan")])
def test_a_wrong_golden_fails_and_is_not_timed(kgate, value):
    file = TensorFile("patch-embed/single")
    file.values("out.y")[3] = value
    done = run_peer("patch-embed", "--golden", file.save(kgate), "--time", status=1)
    assert "differs from out.y" in done.stderr
    assert "timings" not in json.loads(done.stdout)


def test_bad_files_get_one_line(kgate):
    other_suite = GOLDENS / "mask-index" / "smoke.safetensors"
    for path in (other_suite, kgate.write("junk", "not tensors"), kgate.folder / "absent"):
        last = run_peer("pos-embed", "--golden", path, status=2).stderr.splitlines()[-1]
        assert last.startswith("peer: ") and path.name in last


def test_a_missing_gpu_is_not_a_failure():
    assert "no CUDA device" in run_peer("pos-embed", "--device", "cuda", status=UNAVAILABLE).stderr
