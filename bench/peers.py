"""Times each suite's fastest variant on the CPU device, beside eager and compiled PyTorch.

Both sides run the size medium, on the same number of threads. PyTorch runs the pair's optimized
form. A measurement that fails or passes its time limit is reported, and the others go on.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
# Eager PyTorch's latency over the variant's.
TARGETS = {
    "pos-embed": {"fused": 20},
    "mask-index": {"fused": 15},
    "position-ids": {"fused": 2},
    "patch-embed": {"fused": 0.1, "optimized": 1.0},
    "vae-decode": {"fused": 1},
    "vae-encode": {"fused": 1},
}
# That suite's peer is ONNX Runtime, and its second case is too short to measure more than Python.
YARDSTICKS = {"position-ids": BENCH / "rotation.py"}
SETTINGS = {"position-ids": ["--set", "seq=1024"]}
HEADINGS = ("Suite", "Variant", "kgate", "Eager", "Ratio", "Target", "Compiled", "Ratio", "Target")


@dataclass
class Measurer:
    options: argparse.Namespace
    folder: Path
    facts: dict[str, str]

    def latencies(self, suite: str | Path, variants: list[str], *words: str) -> dict[str, float]:
        """In milliseconds, for each variant that was timed. kgate says why another was not."""
        threads = str(self.options.threads)
        limits = dict.fromkeys(("KGATE_CPU_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), threads)
        command: list[str | Path] = [
            *(self.options.kgate, "run", suite, "--device", "cpu", "--size", "medium", *words),
            *("--variant", ",".join(variants), "--max-time", self.options.max_time),
            *("--timeout", self.options.timeout, "--db", self.folder / "bench.db", "--json"),
        ]
        done = subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, **limits})
        run: dict[str, Any] = json.loads(done.stdout or '{"results": [], "environment": {}}')
        self.facts.update(run["environment"])
        return {
            result["name"].split("/")[1]: result["metrics"]["latency_ns"] / 1e6
            for result in run["results"]
            if "latency_ns" in result["metrics"]
        }

    def pytorch(self, suite: str, compiled: bool) -> float | None:
        peer = YARDSTICKS.get(suite, BENCH.parent / "suites" / suite / "peer.py")
        words = ["--python", self.options.python, "--set", f"compiled={str(compiled).lower()}"]
        return self.latencies(peer, ["optimized"], *words).get("optimized")


def shown(milliseconds: float | None) -> str:
    return "not measured" if milliseconds is None else f"{milliseconds:,.1f} ms"


def beside(ours: float | None, theirs: float | None, target: float) -> tuple[str, str, bool | None]:
    """Their time, the ratio, and whether it reaches the target."""
    if ours is None or theirs is None:
        return shown(theirs), "", None
    return shown(theirs), f"{theirs / ours:.2f}x", theirs / ours >= target


def print_row(*cells: str) -> None:
    print("| " + " | ".join(f"{cell:12}" for cell in cells) + " |", flush=True)


def print_suite(measurer: Measurer, suite: str) -> bool:
    """False if anything was not measured."""
    targets = TARGETS[suite]
    ours = measurer.latencies(suite, list(targets), *SETTINGS.get(suite, []))
    eager, compiled = measurer.pytorch(suite, False), measurer.pytorch(suite, True)
    words = {True: "met", False: "missed", None: "unknown"}
    for variant, target in targets.items():
        own = ours.get(variant)
        eager_time, eager_ratio, met = beside(own, eager, target)
        compiled_time, compiled_ratio, wins = beside(own, compiled, 1)
        is_fastest = own == min(ours.values(), default=None)
        print_row(
            *(suite, variant, shown(own), eager_time, eager_ratio, f"{target:g}x, {words[met]}"),
            *(compiled_time, compiled_ratio, f"1x, {words[wins]}" if is_fastest else ""),
        )
    return len(ours) == len(targets) and None not in (eager, compiled)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--kgate", required=True, help="the program")
    parser.add_argument("--python", required=True, help="a Python that has torch")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--max-time", default="2s", help="the timing budget of each measurement")
    parser.add_argument("--timeout", default="3m", help="of each step, such as a compilation")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(TARGETS):
        parser.error(f"no target for {', '.join(sorted(unknown))}")
    print_row(*HEADINGS)
    print_row(*["---"] * len(HEADINGS))
    with tempfile.TemporaryDirectory() as folder:
        measurer = Measurer(options, Path(folder), {})
        complete = [print_suite(measurer, suite) for suite in options.suites or TARGETS]
    facts = measurer.facts
    print(
        f"\nThreads: {options.threads}. PyTorch {facts.get('torch_version', 'did not run')}. "
        f"{facts.get('onednn', 'No oneDNN')}."
    )
    sys.exit(0 if all(complete) else 1)


if __name__ == "__main__":
    main()
