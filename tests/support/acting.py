"""What the tests of `record` and `ab` share: the actor program, and ways to watch processes."""

import os
import shlex
import subprocess
import time

import pytest
from driver import BUILD

ACTOR = BUILD / "tests" / "collect" / "actor"
ACTOR_WORD = shlex.quote(str(ACTOR))
COLLECTOR = BUILD / "lib" / "kgate" / "libkgate-collect.so"
# The actor is built against NVIDIA's headers.
CAN_TRACE = os.environ.get("KGATE_TEST_CUDA") == "1"

traces = pytest.mark.skipif(not CAN_TRACE, reason="built without CUDA")


def checking_temporary_files(kgate):
    """The body of a fixture that fails a test if it leaves a temporary file."""
    folder = kgate.folder / "tmp"
    folder.mkdir()
    kgate.env["TMPDIR"] = str(folder)
    yield
    assert list(folder.iterdir()) == []


def start(kgate, *words, **how):
    words = [kgate.program, *map(str, words)]
    return subprocess.Popen(
        words, cwd=kgate.folder, env=kgate.env, stdout=subprocess.PIPE, text=True, **how
    )


def wait_for(path):
    deadline = time.monotonic() + 120
    while not (path.exists() and (path.suffix != ".pid" or path.read_text())):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_gone(pid_file):
    return not os.path.exists(f"/proc/{pid_file.read_text().strip()}")
