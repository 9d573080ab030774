"""Each regression that is planted in a small model fails the gate, and is named with its line."""

import pytest
from driver import Kgate
from torch_runs import PROGRAMS, record

LINES = {
    line.rpartition("  # ")[2]: number
    for number, line in enumerate((PROGRAMS / "planted.py").read_text().splitlines(), 1)
    if "  # " in line
}
RISING = {
    "item": "d2h_copies",
    "tolist": "d2h_copies",
    "masking": "host_syncs",
    "upload": "h2d_copies",
    "one_wait": "host_syncs",
    "attention": "kernels",
    "clone": "d2d_copies",
    "graph_break": "compiled_regions",
    "lost_graph": "launch_calls",
    "fp32": "fp32_flops",
    "layout": "channels_first_convs",
}


@pytest.fixture
def accepted(kgate) -> Kgate:
    record(kgate, "planted.py", "clean")
    kgate("accept", "--steps", "step")
    return kgate


def test_each_regression_fails_on_its_line_and_harmless_changes_pass(accepted):
    record(accepted, "planted.py", "planted")
    checks = accepted.json("gate", status=1)["checks"]
    found = {(c["name"], c["metric"]): c["message"] for c in checks if c["status"] == "fail"}
    assert set(RISING) == set(LINES)
    for part, metric in RISING.items():
        assert f"planted.py:{LINES[part]}" in found.get((f"planted/{part}", metric), ""), found

    record(accepted, "planted.py", "rewritten", "7")
    assert accepted.json("gate")["verdict"] == "pass"
