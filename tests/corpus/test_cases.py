"""The corpus's own cases, each driven by its runner against this build."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from driver import BUILD

CASES = Path(os.environ["KGATE_CORPUS"]) / "cases"
NAMES = [
    f"{path.stem}.{name}"
    for path in sorted(CASES.glob("*.py"))
    for name in re.findall(r"^def case_(\w+)", path.read_text(), re.MULTILINE)
]


@pytest.mark.parametrize("name", NAMES)
def test_case(name):
    done = subprocess.run(
        [sys.executable, CASES / "run", name],
        env=os.environ | {"KGATE": str(BUILD / "bin" / "kgate")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
