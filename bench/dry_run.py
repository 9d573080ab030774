"""Holds the dry run and the Python package to their targets. Usage: dry_run.py KGATE PYTHON"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TIMED_IMPORT = """
import time
start = time.perf_counter()
import kgate
print(time.perf_counter() - start)
"""


def import_seconds(program: Path, python: str) -> float:
    environment = {**os.environ, "PYTHONPATH": str(program.parents[1] / "lib/kgate/python")}
    runs = (
        subprocess.check_output([python, "-c", TIMED_IMPORT], env=environment) for _ in range(5)
    )
    return min(map(float, runs))


def llama_costs(program: Path, python: str) -> dict[str, float]:
    script = Path(__file__).with_name("dry_llama.py")
    with tempfile.TemporaryDirectory() as folder:
        record = [str(program), "record", "--db", f"{folder}/bench.db", "--device", "dry"]
        output = subprocess.check_output([*record, "--", python, str(script)], text=True)
    costs, _, table = output.partition("\n")
    print(table)
    return dict(json.loads(costs))


def main(program: Path, python: str) -> int:
    costs = llama_costs(program, python)
    figures = (
        ("8B Llama, beyond the imports", costs["seconds"], 5, "s"),
        ("  of the CPU", costs["cpu_seconds"], 5, "s"),
        ("  host memory", costs["bytes"] / 2**20, 1024, "MiB"),
        ("an empty count() block", costs["block_seconds"] * 1000, 5, "ms"),
        ("import kgate", import_seconds(program, python) * 1000, 50, "ms"),
    )
    for name, value, target, unit in figures:
        verdict = "met" if value <= target else "MISSED"
        print(f"{name}: {value:.2f} {unit} (target {target}): {verdict}")
    return int(any(value > target for _, value, target, _ in figures))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2]))
