"""Holds the account of the time against HolisticTraceAnalysis (HTA), on each PyTorch GPU trace.

HTA's own figures differ from kgate's, so its analysis runs again on the records that kgate uses:
all of them, unrounded and without waits. Those figures must agree.

Speed is CPU time, for the analysis of a trace that is already loaded, and from the file to the
figures. The second leaves out starting Python and importing HTA.
"""

import importlib
import importlib.util
import json
import logging
import math
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any, TypeAlias

from import_speed import measure

LoadedTrace: TypeAlias = Any  # HTA is optional, so its types are unknown here.

LEAST_SPEED_UP = 50
# HTA rounds its percentages to two decimals.
TOLERANCE = 1e-4
FIGURES = ("busy", "idle", "compute", "exposed")


def figures_of_hta(trace: LoadedTrace) -> dict[str, float]:
    """In microseconds, but the exposed part of communication in percent."""
    breakdown = importlib.import_module("hta.analyzers.breakdown_analysis").BreakdownAnalysis
    overlap = importlib.import_module("hta.analyzers.communication_analysis").CommunicationAnalysis
    times = breakdown.get_temporal_breakdown(trace, visualize=False).iloc[0]
    hidden = overlap.get_comm_comp_overlap(trace, visualize=False).iloc[0]["comp_comm_overlap_pctg"]
    idle = times["idle_time(us)"]
    found = times["kernel_time(us)"] - idle, idle, times["compute_time(us)"], 100 - hidden
    return {name: float(value) for name, value in zip(FIGURES, found, strict=True)}


def load(path: Path) -> LoadedTrace:
    return importlib.import_module("hta.common.trace").Trace({0: str(path)}, str(path.parent))


def by_default(path: Path) -> tuple[float, dict[str, float]]:
    """With the time of loading."""
    start = time.process_time()
    trace = load(path)
    trace.load_traces(use_multiprocessing=False)
    seconds = time.process_time() - start
    try:
        return seconds, figures_of_hta(trace)
    except AssertionError:  # Its own check, which records shorter than its rounding can fail.
        return seconds, dict.fromkeys(FIGURES, math.nan)


def on_the_same_records(path: Path) -> tuple[float, dict[str, float]]:
    """With the time of the analysis."""
    os.environ["HTA_DISABLE_NS_ROUNDING"] = "1"
    trace = load(path)
    trace.parse_traces(use_multiprocessing=False)
    del os.environ["HTA_DISABLE_NS_ROUNDING"]
    kinds = "kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"
    numbers = [trace.symbol_table.get_sym_id_map().get(kind) for kind in kinds]
    records = trace.traces[0][trace.traces[0]["cat"].isin(numbers)]
    starts = records["ts"] - records["ts"].min()
    trace.traces[0] = records.assign(ts=starts, end=starts + records["dur"])
    start = time.process_time()
    found = figures_of_hta(trace)
    return time.process_time() - start, found


def figures_of_kgate(program: str, path: Path) -> tuple[float, dict[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        cost = measure(program, "import", "--json", "--db", f"{folder}/db", path, repeats=3)
    whole = json.loads(cost.output)["results"][0]
    metrics = whole["metrics"]
    compute = sum(account["parts_ns"]["compute"] for account in whole["accounts"])
    exposed = 100 * metrics["comm_exposed_ns"] / (metrics["comm_time_ns"] or float("nan"))
    found = metrics["gpu_busy_ns"] / 1e3, metrics["gpu_idle_ns"] / 1e3, compute / 1e3, exposed
    return cost.seconds, dict(zip(FIGURES, found, strict=True))


def print_row(name: str, found: dict[str, float]) -> None:
    print(f"  {name:<22}{''.join(f'{value:14,.1f}' for value in found.values())}")


def main(program: str, timer: str, corpus: Path) -> int:
    paths = sorted((corpus / "traces/kineto").glob("*.json.gz"))
    if not paths or not importlib.util.find_spec("hta"):
        print("account: not timed; set CORPUS=FOLDER, and ACCOUNT_BENCH_PYTHON to one with HTA")
        return 0
    logging.disable()
    warnings.simplefilter("ignore")
    importlib.import_module("hta.trace_analysis")
    print(f"{'':24}{'busy µs':>14}{'idle µs':>14}{'compute µs':>14}{'exposed %':>14}")
    importing = accounting = loading = analysing = 0.0
    differing = []
    for path in paths:
        print(path.name, flush=True)
        import_seconds, found = figures_of_kgate(program, path)
        load_seconds, default = by_default(path)
        analysis_seconds, same = on_the_same_records(path)
        importing += import_seconds
        accounting += float(measure(timer, path).output)
        loading += load_seconds
        analysing += analysis_seconds
        print_row("kgate", found)
        print_row("HTA, the same records", same)
        print_row("HTA", default)
        for name in FIGURES:
            both_absent = math.isnan(found[name]) and math.isnan(same[name])
            if not both_absent and not math.isclose(found[name], same[name], rel_tol=TOLERANCE):
                differing.append(f"{name} of {path.name}")
    fast = analysing >= LEAST_SPEED_UP * accounting
    for what, ours, theirs, verdict in (
        (
            "the analysis",
            accounting,
            analysing,
            f", {'at least' if fast else 'NOT'} {LEAST_SPEED_UP}",
        ),
        ("from the files", importing, loading + analysing, ""),
    ):
        print(f"{what}: kgate {ours:.4f} s, HTA {theirs:.2f} s: {theirs / ours:.0f} times{verdict}")
    print(f"figures that differ on the same records: {', '.join(differing) or 'none'}")
    return 0 if fast and not differing else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2], Path(sys.argv[3])))
