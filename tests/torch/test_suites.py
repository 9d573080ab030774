"""Python suites in a dry run."""

import shutil

from driver import ROOT, result
from torch_runs import torch_python

EXAMPLE = ROOT / "examples" / "python-pair" / "gather.py"

LARGE = """\
import kgate, torch

@kgate.suite(sizes={"smoke": {"n": 8}, "full": {"n": 1 << 17}}, cpu_check={"n": 16})
def square(n, device):
    x = torch.ones(n, 8, dtype=torch.half, device=device)
    return {
        "baseline": lambda: x @ x.T,
        "greedy": lambda: (x @ x.T).double(),
        "wrong": lambda: -x @ x.T,
    }
"""


def run(kgate, *words, **options):
    return kgate.json("run", *words, "--python", torch_python(), "--device", "dry", **options)


def test_the_manuals_pair_is_counted_accepted_and_gated(kgate):
    assert EXAMPLE.read_text() in (ROOT / "docs" / "suites.md").read_text()
    shutil.copy(EXAMPLE, kgate.folder)
    found = run(kgate, "gather.py")
    baseline, optimized = (result(found, f"gather/{name}") for name in ("baseline", "optimized"))
    assert (baseline["metrics"]["d2h_copies"], optimized["metrics"]["d2h_copies"]) == (1, 0)
    assert optimized["message"] == "counted in a dry run; outputs checked on the CPU"
    assert not [name for name in optimized["metrics"] if name.endswith("_ns")]
    kgate("accept")
    kgate("gate")

    kgate.write("gather.py", EXAMPLE.read_text().replace("(0, index)", "(0, mask.nonzero()[:, 0])"))
    run(kgate, "gather.py")
    assert "gather.py:11" in kgate("gate", status=1).stdout


def test_a_case_too_large_for_the_cpu_is_checked_smaller_and_says_so(kgate):
    kgate.write("square.py", LARGE)
    found = run(kgate, "square.py", status=1)
    baseline, greedy, wrong = found["results"]
    assert baseline["metrics"]["flops"] == 2 * 8 << 2 * 17
    assert baseline["message"].endswith("outputs checked on the CPU with n=16")
    assert greedy["state"] == "error" and "OutOfMemoryError at square.py:8" in greedy["message"]
    assert wrong["state"] == "wrong" and "kernels" not in wrong["metrics"]


def test_a_size_that_was_never_computed_passes_no_gate(kgate):
    kgate.write("gather.py", EXAMPLE.read_text().replace("n, 256", "n, 2"))
    rules = kgate.write("r.yml", "version: 1\nrules: [{match: gather/*, min: {kernels: 1}}]")
    run(kgate, "gather.py", "--set", "n=100000")
    assert "gather.py:10" in kgate("gate", "--rules", rules, status=3).stdout
    run(kgate, "gather.py", "--set", "n=100000", "--values", "all")
    kgate("gate", "--rules", rules)


def test_a_suite_that_ignores_its_device_passes_nothing(kgate):
    kgate.write("gather.py", EXAMPLE.read_text().replace(", device=device", ""))
    found = run(kgate, "gather.py", status=3)
    assert not found["complete"] and "gave the GPU no work" in found["results"][0]["message"]
