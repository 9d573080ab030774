"""Drives the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KGATE_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin" / "kgate"
CORPUS = Path(os.environ.get("KGATE_CORPUS", ROOT.parent / "shared"))
SANITIZED = bool(os.environ.get("KGATE_TEST_SANITIZE"))
HAS_CUDA = (BUILD / "lib" / "kgate" / "libkgate-cuda.so").exists()

needs_cuda_build = pytest.mark.skipif(not HAS_CUDA, reason="built without CUDA")

# A sanitizer's own exit status would pass for a failed gate.
SANITIZER_EXIT = 97


class Kgate:
    def __init__(self, folder, program=PROGRAM):
        self.folder = Path(folder)
        self.program = program
        self.db = self.folder / "kgate.db"
        inherited = ("KGATE_DB", "GITHUB_", "COLUMNS", "NO_COLOR", "MAKE", "MFLAGS")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(inherited)}
        self.env.update(
            # gcc 12's leak check misreads the thread storage of a library that was opened late.
            ASAN_OPTIONS=f"exitcode={SANITIZER_EXIT}:allocator_may_return_null=1"
            ":intercept_tls_get_addr=0",
            UBSAN_OPTIONS=f"exitcode={SANITIZER_EXIT}:print_stacktrace=1",
            # Tests give the same result on a machine with a GPU.
            CUDA_VISIBLE_DEVICES="",
            KGATE_STRICT="1",
        )

    def __call__(self, *words, status=0, env=None, stdin=None):
        """Runs one command and checks its exit status, unless that is None."""
        done = subprocess.run(
            [str(self.program), *map(str, words)],
            cwd=self.folder,
            env={**self.env, **(env or {})},
            input=stdin or "",
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )
        assert done.returncode != SANITIZER_EXIT, done.stderr
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, command, *words, **options):
        return json.loads(self(command, "--json", *words, **options).stdout)

    def refuses(self, *words, **options):
        """Expects exit status 2, one line of explanation and an untouched store."""
        before = self.db.read_bytes() if self.db.exists() else None
        done = self(*words, status=2, **options)
        assert len(done.stderr.splitlines()) == 1, done.stderr
        assert (self.db.read_bytes() if self.db.exists() else None) == before
        return done.stderr

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


def result(run, name, **params):
    """The one result of a run's JSON with this name, no rank and these parameters."""
    found = [
        entry
        for entry in run["results"]
        if entry["name"] == name
        and entry.get("rank") is None
        and all(str(entry["params"][key]) == str(value) for key, value in params.items())
    ]
    assert len(found) == 1, [entry["name"] for entry in run["results"]]
    return found[0]
