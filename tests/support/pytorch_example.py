"""The way from two traces of examples/pytorch/train.py to a failed gate and its cause."""

from driver import ROOT

SCRIPT = ROOT / "examples" / "pytorch" / "train.py"


def follow(kgate, write_trace):
    """`write_trace` gets the script's arguments."""
    write_trace("before.json.gz")
    kgate("import", "--name", "train", "before.json.gz")
    kgate("accept")
    kgate("gate")

    write_trace("after.json.gz", "--log-loss")
    kgate("import", "--name", "train", "after.json.gz")
    checks = kgate.json("gate", status=1)["checks"]
    failed = {(check["name"], check["metric"]) for check in checks if check["status"] == "fail"}
    assert ("train/forward", "sync_ops") in failed
    # PyTorch's profiler gives the line on which a function begins.
    lines = enumerate(SCRIPT.read_text().splitlines(), 1)
    line = next(number for number, text in lines if text.startswith("def log_loss"))
    assert f"aten::item at train.py:{line}" in kgate("diagnose").stdout

    kgate("accept", "--loosen", "--reason", "the loss is logged in every step")
    kgate("gate")
