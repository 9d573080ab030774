"""Times `kgate import` on a real trace grown to each size, by CPU time and peak memory.

At the first size the import may take 1/15 of the time of Python's json.load and a bare scan 1/30,
and the import may use 100 MB for each 250 MB of trace. Larger sizes may cost half as much again
per byte. Linux counts this script's own 15 MB or so in a child's peak.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

TRACE = "kineto/ddp_nccl.json.gz"
IMPORT_SHARE, SCAN_SHARE, MEMORY_SHARE, GROWTH_SLACK = 1 / 15, 1 / 30, 100 / 250, 1.5

# Leaves at once, so that freeing the objects is not counted against Python.
JSON_LOAD = "import json, os, sys; trace = json.load(open(sys.argv[1])); os._exit(0)"
HOLISTIC = """import logging, sys
logging.disable()
from hta.trace_analysis import TraceAnalysis
TraceAnalysis(trace_dir=sys.argv[1])"""


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: bytes


def measure(*words: object, repeats: int = 1) -> Cost:
    """The cheapest of some runs."""
    costs = []
    for _ in range(repeats):
        with subprocess.Popen([str(word) for word in words], stdout=subprocess.PIPE) as child:
            output = child.stdout.read() if child.stdout else b""
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            sys.exit(f"{words[0]} exited with status {child.returncode}")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output))
    return min(costs, key=lambda cost: cost.seconds)


def show(name: str, cost: Cost, most_seconds: float = 0, most_megabytes: float = 0) -> bool:
    limits = [(most_seconds, cost.seconds, "s"), (most_megabytes, cost.megabytes, "MB")]
    met = all(found <= most for most, found, _ in limits if most)
    targets = ", ".join(f"{most:.4g} {unit}" for most, _, unit in limits if most)
    verdict = f"  {'within' if met else 'MISSES'} {targets}" if targets else ""
    print(f"  {name:<22}{cost.seconds:8.2f} s{cost.megabytes:7.0f} MB{verdict}", flush=True)
    return met


def measure_peers(trace: Path) -> Cost:
    yardstick = measure(sys.executable, "-c", JSON_LOAD, trace, repeats=2)
    show("json.load", yardstick)
    if importlib.util.find_spec("hta"):
        show("HolisticTraceAnalysis", measure(sys.executable, "-c", HOLISTIC, trace.parent))
    else:
        print("  HolisticTraceAnalysis is not installed")
    return yardstick


def main(program: str, scanner: str, corpus: Path, sizes: list[int]) -> int:
    source = corpus / "traces" / TRACE
    if not source.exists():
        print(f"import: not timed, for lack of {source}; set CORPUS=FOLDER")
        return 0
    kernels = json.loads((corpus / "traces/expected.json").read_text())[TRACE]["kernels"]
    met = True
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder) / "trace.json"
            inflate = measure(sys.executable, corpus / "tools/inflate.py", source, trace, size)
            grown = json.loads(inflate.output)
            print(
                f"import of {TRACE} grown to {grown['bytes'] / 1e6:,.0f} MB (CPU time, peak memory)"
            )
            scan = measure(scanner, trace, repeats=3)
            whole = measure(program, "import", "--json", "--db", f"{folder}/db", trace, repeats=5)
            run = json.loads(whole.output)
            if run["results"][0]["metrics"]["kernels"] != kernels * grown["copies"]:
                sys.exit("the import counted wrongly")
            if size == sizes[0]:
                seconds = measure_peers(trace).seconds
                limits = seconds * SCAN_SHARE, seconds * IMPORT_SHARE
                per_byte = [cost.seconds / grown["bytes"] for cost in (scan, whole)]
            else:
                limits = tuple(each * grown["bytes"] * GROWTH_SLACK for each in per_byte)
            met &= show("bare scan", scan, limits[0])
            met &= show("kgate import", whole, limits[1], size * MEMORY_SHARE)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), [int(s) for s in sys.argv[4:]]))
