"""examples/pytorch/train.py, under the Python that `make test-peers PEER_PYTHON=...` names."""

import os
import subprocess

import pytest
from pytorch_example import SCRIPT, follow

PYTHON = os.environ.get("KGATE_PEER_PYTHON", "python3")


def test_a_logged_loss_fails_the_gate_and_is_found(kgate):
    if subprocess.run([PYTHON, "-c", "import torch"], capture_output=True).returncode != 0:
        pytest.skip(f"{PYTHON} has no torch")
    kgate.write(SCRIPT.name, SCRIPT.read_text())
    python = os.path.abspath(PYTHON) if os.sep in PYTHON else PYTHON

    def run(*words):
        command = [python, SCRIPT.name, *words]
        subprocess.run(command, cwd=kgate.folder, env=kgate.env, check=True, timeout=600)

    follow(kgate, run)
