"""Runs programs in a Python that has PyTorch's CUDA build."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from driver import BUILD, ROOT

PROGRAMS = ROOT / "tests" / "torch" / "programs"
PACKAGE = {"PYTHONPATH": str(BUILD / "lib" / "kgate" / "python")}


def torch_python():
    return os.environ["KGATE_TORCH_PYTHON"]


def record(kgate, program, *arguments, options=(), python=None, status=0):
    """A dry run of a file in the test's folder, or else of one of tests/torch/programs."""
    kgate.env.pop("CUDA_VISIBLE_DEVICES", None)
    if not (kgate.folder / program).exists():
        shutil.copy(PROGRAMS / program, kgate.folder)
    words = ["--device", "dry", "--name", Path(program).stem, *options, "--"]
    python = python or [torch_python()]
    return kgate.json("record", *words, *python, program, *arguments, status=status)


def run_python(folder, *words, python=None, status=0, env=None):
    """With the package importable, and nothing started."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "CUDA_VIS"))}
    done = subprocess.run(
        [python or torch_python(), *words],
        cwd=folder,
        env={**inherited, **PACKAGE, **(env or {})},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def run_pytest(folder, *words, **options):
    plugin = ["-p", "kgate.pytest_plugin", "-p", "no:cacheprovider"]
    return run_python(folder, "-m", "pytest", *plugin, *words, **options)


def events(trace, *categories):
    """Of a file that --trace-out wrote, in order."""
    found = json.loads(trace.read_text())["traceEvents"]
    return sorted((e for e in found if e.get("cat") in categories), key=lambda e: e["ts"])
