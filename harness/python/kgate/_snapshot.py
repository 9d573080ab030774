"""Has the kgate program judge one test's block, or accept it."""

import hashlib
import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._count import Counted
from ._prefix import PROGRAM
from ._session import Error

# These depend on which tests ran earlier in the process, so only `max=` limits them.
_OF_THE_PROCESS = ("peak_memory_bytes", "allocations", "module_loads")
_LONGEST_NAME = 120


def workload_name(test: str) -> str:
    """A test's id as a file's name. A digest keeps apart the ids that would come out the same."""
    name = test.replace(".py::", ".", 1).replace("::", ".").replace("/", ".")
    plain = re.sub(r"[^A-Za-z0-9_.,=+\[\]-]", "_", name)[:_LONGEST_NAME]
    parameters = test.partition("[")[2]
    if plain == name and name.endswith(parameters) and parameters == parameters.lower():
        return name
    return f"{plain}-{hashlib.sha256(test.encode(errors='replace')).hexdigest()[:8]}"


@dataclass
class Snapshot:
    name: str
    root: Path  # holds baselines/
    scratch: Path

    @property
    def trace(self) -> Path:
        return self.scratch / "block.json"

    @property
    def file(self) -> Path:
        return Path("baselines", f"{self.name}.yml")

    def exists(self) -> bool:
        return (self.root / self.file).exists()

    def _run(self, command: str, *words: str | Path) -> dict[str, Any]:
        # The program is no part of the dry run, and pytest does the reporting.
        others = ("LD_PRELOAD", "KGATE_DEVICE", "GITHUB_STEP_SUMMARY")
        done = subprocess.run(
            [PROGRAM, command, "--json", "--db", self.scratch / "block.db", *words],
            cwd=self.root,
            env={name: value for name, value in os.environ.items() if name not in others},
            capture_output=True,
            stdin=subprocess.DEVNULL,
            check=False,
        )
        if not done.stdout or (done.returncode != 0 and command != "gate") or done.returncode == 2:
            message = done.stderr.decode(errors="replace").strip()
            limits = re.escape(str(self.scratch / "max.yml"))
            raise Error(re.sub(rf"(kgate\S* )?{limits}[:\d]*", "max:", message))
        answer: dict[str, Any] = json.loads(done.stdout)
        return answer

    def store(self) -> None:
        self._run("import", f"--name={self.name}", self.trace)

    def accept(self, counted: Counted, harmless: Sequence[str]) -> bool:
        """True if the file changed."""
        words = [f"--metric={m}" for m in counted._part("accepted") if m not in _OF_THE_PROCESS]
        words += [f"--harmless={line}" for line in harmless]
        reason = "accepted with pytest --kgate-accept"
        (self.root / self.file).parent.mkdir(exist_ok=True)
        answer = self._run(
            "accept", "id:1", "--out", self.file, "--loosen", "--reason", reason, *words
        )
        return any(file["written"] for file in answer["files"])

    def judge(self, limits: Mapping[str, float]) -> dict[str, Any]:
        files = [self.file] if self.exists() else []
        if limits:
            files.append(self.scratch / "max.yml")
            rules = {"version": 1, "rules": [{"match": self.name, "max": dict(limits)}]}
            files[-1].write_text(json.dumps(rules))
        return self._run("gate", "id:1", *(f"--rules={file}" for file in files))
