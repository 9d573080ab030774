"""The pytest plug-in, as a snapshot test of a real model."""

import re

from torch_runs import run_pytest

TESTS = """\
import os, pytest, torch

@pytest.fixture(scope="module")
def model():
    return torch.nn.Linear(300, 300).cuda()

@pytest.mark.parametrize("rows", [1, 8], ids=["a/*", "b"])
def test_step(gpu_gate, model, rows):
    x = torch.ones(rows, 300).cuda()
    model(x)
    with gpu_gate():
        y = model(x)
        if os.environ.get("SLOW") and rows == 8:
            print(y.sum().item())
    with gpu_gate():
        y.relu()

def test_limit(gpu_gate):
    x = torch.ones(4).cuda()
    with gpu_gate(max={"host_syncs": 0}):
        x[x > 0] if os.environ.get("SLOW") else x * 2

def test_guess(gpu_gate, model):
    sign = 1 if model.weight.sum() > 0 else -1
    with gpu_gate():
        model.bias.neg()

def test_numbers(model):
    assert model.weight.abs().sum() > 0

def test_plain():
    assert "LD_PRELOAD" not in os.environ and torch.ones(2).sum() == 2

def test_typo(gpu_gate, model):
    with gpu_gate(max={"host_sinks": 0}):
        model.bias.neg()

def test_on_the_cpu(gpu_gate):
    with gpu_gate(max={"host_syncs": 0}):
        torch.ones(2).sum().item()
"""


def test_counts_are_accepted_and_then_gated(tmp_path):
    def run(*words, status, **environment):
        output = run_pytest(
            tmp_path, "--kgate-device", "dry", "-rA", *words, status=status, env=environment
        )
        return output, set(re.findall(r"^FAILED test_model.py::(\S+)", output, re.M))

    (tmp_path / "test_model.py").write_text(TESTS)
    wrong = {"test_typo", "test_on_the_cpu"}
    output, failed = run(status=1)
    assert failed == {"test_step[a/*]", "test_step[b]", "test_guess"} | wrong
    assert "nothing is accepted for this test; if these counts are right, run pytest with" in output
    assert "host_sinks" in output and "asked nothing of the GPU" in output
    assert "SKIPPED [1] test_model.py:28: needs a real GPU" in output
    assert not (tmp_path / "baselines").exists()

    harmless = ["--kgate-harmless", "test_model.py:24"]
    output, failed = run("--kgate-accept", *harmless, "-n2", status=1)
    assert failed == wrong
    assert len(list((tmp_path / "baselines").glob("*.yml"))) == 5
    assert re.search(r"^accepted test_model.py::test_step\[b\]  kernels 1,", output, re.M)

    output, failed = run("-k", "step or limit or guess", status=1, SLOW="1")
    assert failed == {"test_step[b]", "test_limit"}
    assert re.search(r"1 more download, from aten::_local_scalar_dense at test_model.py:14", output)
    assert re.search(r"host_syncs.*aten::nonzero at test_model.py:21", output)
    assert "gates: 2 failed, 3 passed" in output


SHARED = """\
import pytest, torch

def unknown():
    return torch.ones(70_000, device="cuda").sum()

@pytest.fixture(scope="module")
def rounds():
    return 2 if unknown() > 0 else 1

@pytest.mark.parametrize("case", [1, 2])
def test_guessing(gpu_gate, rounds, case):
    with gpu_gate(max={"kernels": 9}):
        unknown()

def test_guessing_first(request):
    unknown() or unknown()
    with request.getfixturevalue("gpu_gate")(max={"kernels": 9}):
        unknown()

@pytest.fixture
def checked():
    assert unknown() > 0

def test_after_a_check(checked):
    pass

def test_rounds(rounds):
    assert rounds == 2

def test_bug():
    print(unknown().item())
    assert unknown().dim() == 1

def test_spectrum():
    torch.fft.rfft(torch.ones(8, device="cuda"))

def test_apart(gpu_gate):
    with gpu_gate(max={"kernels": 9}):
        unknown()
"""


def test_a_guess_fails_each_test_that_may_depend_on_it(tmp_path):
    def failures():
        output = run_pytest(tmp_path, "--kgate-device", "dry", status=1)
        return set(re.findall(r"^(?:FAILED|ERROR) test_model.py::(\S+)", output, re.M))

    (tmp_path / "test_model.py").write_text(SHARED)
    wrong = {"test_guessing[1]", "test_guessing[2]", "test_guessing_first", "test_bug"}
    assert failures() == wrong
    (tmp_path / "test_model.py").write_text(SHARED + "SIZE = 2 if unknown() else 1\n")
    assert failures() == wrong | {"test_apart"}
