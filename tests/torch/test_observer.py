"""The observer under `kgate record`."""

import json
import re

from driver import ROOT, result
from torch_runs import events, record, run_pytest, run_python, torch_python

OWN_METRICS = {"operators", "sync_ops", "compiled_regions", "compilations", "unknown_reads"}


def test_the_observer_changes_no_count(kgate):
    def run(trace, **options):
        counted = record(kgate, "unbranching.py", options=["--trace-out", trace], **options)
        work = events(kgate.folder / trace, "kernel", "gpu_memcpy", "gpu_memset", "cuda_runtime")
        metrics = result(counted, "unbranching")["metrics"]
        own = {name: metrics.pop(name, None) for name in OWN_METRICS}
        return counted, own, metrics, [(e["name"], e["args"].get("bytes")) for e in work]

    observed, own, *counts = run("observed.json")
    # Under -E, Python ignores the path that the observer is on.
    unobserved, absent, *plain_counts = run("plain.json", python=[torch_python(), "-E"], status=3)
    assert counts == plain_counts
    assert counts[0]["kernels"] > 300
    assert own["compilations"] == 2 and absent["unknown_reads"] is None
    assert result(observed, "unbranching/compiled")["metrics"]["compiled_regions"] == 2
    assert observed["complete"] and not unobserved["complete"]


GUESSING = """\
import subprocess, sys
if sys.argv[1:] != ["child"]:
    sys.exit(subprocess.call([sys.executable, __file__, "child"]))
import sitecustomize, torch
assert sitecustomize.OWN
total = torch.ones(100_000, device="cuda").sum()
print(total.item())
if total > 0:
    total.neg()
"""


def test_no_gate_passes_on_a_guess_until_it_is_computed_or_called_harmless(kgate):
    kgate.write("guessing.py", GUESSING)
    kgate.env["PYTHONPATH"] = str(kgate.write("own/sitecustomize.py", "OWN = True").parent)
    guessed = result(record(kgate, "guessing.py"), "guessing")["metrics"]
    assert guessed["unknown_reads"] == 2
    rules = kgate.write("rules.yml", "version: 1\nrules: [{match: guessing, max: {d2h_copies: 2}}]")
    message = kgate("gate", "--rules", rules, status=3).stdout
    assert "guessing.py:8" in message and "guessing.py:7" not in message
    kgate("accept", "--harmless", "guessing.py:8")
    kgate("gate")

    computed = result(record(kgate, "guessing.py", options=["--values", "all"]), "guessing")
    assert computed["metrics"]["unknown_reads"] == 0
    assert computed["metrics"]["kernels"] == guessed["kernels"] + 1
    kgate("gate", "--rules", rules)


def test_a_start_after_pytorchs_import_is_an_error(tmp_path):
    program = "import torch, kgate\nwith kgate.count(): pass"
    output = run_python(tmp_path, "-c", program, status=1, env={"KGATE_DEVICE": "dry"})
    assert (
        "started too late" in output and 'kgate.start("dry:h100") before `import torch`' in output
    )


def test_the_device_may_come_from_the_environment(tmp_path):
    program = (
        "import kgate, torch\nx = torch.ones(4).cuda()\n"
        "with kgate.count() as counted: print(x.sum().item())\nprint(counted)"
    )
    output = run_python(tmp_path, "-c", program, env={"KGATE_DEVICE": "dry:a100"})
    assert output.startswith("4.0\nDry run of NVIDIA A100") and "<string>:3" in output


def test_on_a_gpu_only_ranges_are_observed_unless_operators_are_asked_for(kgate):
    kgate.write(
        "ranged.py",
        "import torch\nwith torch.profiler.record_function('step'): torch.ones(2).neg()\n"
        "has = torch._C._dispatch_has_kernel_for_dispatch_key\n"
        "print('intercepted', has('aten::neg', 'BackendSelect'))",
    )
    for options, intercepted in (([], False), (["--operators"], True)):
        done = kgate("record", "--json", *options, "--", torch_python(), "ranged.py", status=None)
        assert result(json.loads(done.stdout), "ranged/step")["instances"] == 1
        assert f"intercepted {intercepted}" in done.stderr


def test_the_examples_of_the_manual_work(tmp_path):
    page = (ROOT / "docs" / "python.md").read_text()
    block, test = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    (tmp_path / "block.py").write_text(block)
    assert re.search(r"block.py:\d+ +aten::nonzero", run_python(tmp_path, "block.py"))
    (tmp_path / "test_model.py").write_text(test)
    for command in re.findall(r"^\$ pytest (.*)", page, re.M):
        output = run_pytest(tmp_path, *command.split())
    assert "gates: 2 passed" in output
