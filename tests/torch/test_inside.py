"""Each file of inside/ holds many checks, and runs as one process under the pytest plug-in."""

import shutil
from pathlib import Path

import pytest
from torch_runs import run_pytest

CHECKS = sorted((Path(__file__).parent / "inside").glob("check_*.py"))


@pytest.mark.parametrize("checks", CHECKS, ids=lambda path: path.stem)
def test_in_a_dry_run(checks, tmp_path):
    shutil.copy(checks, tmp_path)
    values = "all" if checks.stem.endswith("_all") else "small"
    words = ["--kgate-device", "dry", "--kgate-values", values, "--tb=short", checks.name]
    output = run_pytest(tmp_path, *words)
    assert " passed" in output and "skipped" not in output
