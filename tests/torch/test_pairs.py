"""Each built-in Python pair keeps its claims, and is the proof of one diagnosis."""

from torch_runs import torch_python

PROOFS = {
    "unfused-attention": "math-attention",
    "eager-step": "eager-decode",
    "copy-kernels": "needless-copy",
    "late-compile": "recompile",
}


def test_each_diagnosis_fires_on_its_baseline_alone(kgate):
    kgate("run", *PROOFS.values(), "--python", torch_python(), "--device", "dry", "--size", "smoke")
    checks = kgate.json("gate")["checks"]
    assert {check["name"].split("/")[0] for check in checks} == set(PROOFS.values())
    findings = kgate.json("diagnose")["findings"]
    for rule, pair in PROOFS.items():
        own = [f for f in findings if f["rule"] == rule and f["name"].startswith(f"{pair}/")]
        assert {(f["name"].split("/")[1], f["suite"]) for f in own} == {("baseline", pair)}, rule
