"""The whole of docs/pytorch.md, under the Python that `make test-peers PEER_PYTHON=...` names."""

import os
import subprocess

import pytest
from pytorch_page import SCRIPT, follow

PYTHON = os.environ.get("KGATE_PEER_PYTHON", "python3")


def test_the_page_works_from_its_script_on(kgate):
    if subprocess.run([PYTHON, "-c", "import torch"], capture_output=True).returncode != 0:
        pytest.skip(f"{PYTHON} has no torch")
    kgate.write(SCRIPT.name, SCRIPT.read_text())
    python = os.path.abspath(PYTHON) if os.sep in PYTHON else PYTHON

    def run(words):
        subprocess.run([python, *words], cwd=kgate.folder, env=kgate.env, check=True, timeout=600)

    assert follow(kgate, run) == [0, 1, 0]
