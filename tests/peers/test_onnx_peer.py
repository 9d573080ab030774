"""What is particular to the position-ids peer. test_peers.py has what every peer must do."""

import json
import os
import subprocess

import pytest
from driver import ROOT, result
from suite_cases import TensorFile, results

PYTHON = os.environ.get("KGATE_PEER_PYTHON", "python3")
PEER = ROOT / "suites" / "position-ids" / "peer.py"
UNAVAILABLE = 3


def run_peer(*words, status=0, **env):
    done = subprocess.run(
        [PYTHON, "-B", PEER, *words],
        capture_output=True,
        text=True,
        timeout=600,
        env={**os.environ, **env},
    )
    if done.returncode == UNAVAILABLE and status != UNAVAILABLE:
        pytest.skip(done.stderr.strip())
    assert done.returncode == status, done.stderr
    return done


def test_onnx_runtime_runs_as_many_nodes_as_the_suite(kgate):
    trace = kgate.folder / "profile.json"
    report = json.loads(run_peer("--trace-out", trace).stdout)
    assert [(check["output"], check["rel_l2"]) for check in report["checks"]] == [
        ("q", 0),
        ("k", 0),
    ]
    ours = results(kgate, "position-ids")
    run = kgate.json("import", "--name", "peer", trace)
    for variant, nodes in (("baseline", 186), ("optimized", 109)):
        spread = result(run, f"peer/{variant}")["per_instance"]["model_nodes"]
        assert spread["min"] == spread["max"] == ours[variant]["metrics"]["model_nodes"] == nodes
    # Without a device nothing is uploaded, which must not pass for a clean bill.
    diagnosis = kgate.json("diagnose")
    assert diagnosis["findings"] == []
    assert "repeated-upload" in json.dumps(diagnosis["unchecked"])


@pytest.mark.parametrize("output", ["q", "ids"])
def test_a_wrong_golden_fails(kgate, output):
    file = TensorFile("position-ids/batch")
    file.values(f"out.{output}")[1] += 1
    assert f"differs from out.{output}" in run_peer("--golden", file.save(kgate), status=1).stderr


def test_a_position_outside_the_tables_is_refused(kgate):
    file = TensorFile("position-ids/batch")
    file.values("in.position_ids")[0] = -1
    assert "must lie between" in run_peer("--golden", file.save(kgate), status=2).stderr


def test_a_missing_package_is_not_a_failure(kgate):
    kgate.write("onnx.py", "raise ImportError('not installed')")
    done = run_peer(status=UNAVAILABLE, PYTHONPATH=str(kgate.folder))
    assert done.stderr.startswith("peer: position-ids needs onnx")
