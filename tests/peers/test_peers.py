"""Every peer.py on the CPU, under the Python that `make test-peers PEER_PYTHON=...` names."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from driver import ROOT, result
from suite_cases import GOLDENS, TensorFile

PYTHON = os.environ.get("KGATE_PEER_PYTHON", "python3")
SUITES = sorted(path.parent.name for path in ROOT.glob("suites/*/peer.py"))
PAIR = ["baseline", "optimized"]


@pytest.fixture(params=SUITES)
def suite(request):
    packages = "torch, onnx, onnxruntime" if request.param == "position-ids" else "torch"
    if subprocess.run([PYTHON, "-c", f"import {packages}"], capture_output=True).returncode != 0:
        pytest.skip(f"{PYTHON} lacks one of {packages}")
    return request.param


def failures(*goldens):
    """The checks that fail, as (variant, output). Each file must check both variants."""
    command = [PYTHON, "-B", Path(__file__).with_name("check_golden.py"), *goldens]
    files = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout).values()
    assert files and all({check[0] for check in checks} == set(PAIR) for checks in files)
    return [(name, key) for each in files for name, key, error, limit in each if not error <= limit]


def run_peer(kgate, suite, *words):
    peer = ROOT / "suites" / suite / "peer.py"
    return kgate.json("run", peer, "--device", "cpu", "--python", PYTHON, *words)


def test_goldens(suite):
    assert failures(*sorted((GOLDENS / suite).glob("*.safetensors"))) == []


@pytest.mark.parametrize("suite", ["patch-embed"], indirect=True)
@pytest.mark.parametrize("value", [100.0, float("nan")])
def test_a_wrong_golden_fails(kgate, suite, value):
    file = TensorFile(f"{suite}/single")
    file.values("out.y")[3] = value
    assert failures(file.save(kgate)) == [(variant, "out.y") for variant in PAIR]


def test_both_variants_are_checked_and_timed(kgate, suite):
    run = run_peer(kgate, suite, "--rounds", 6)
    name = run["subjects"][0]["name"]
    assert all(result(run, f"{name}/{variant}")["metrics"]["latency_ns"] > 0 for variant in PAIR)
    assert run["environment"][f"peer_of.{name}"] == suite
