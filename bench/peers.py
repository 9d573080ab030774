"""Times each suite's fastest variant on the CPU device, beside eager and compiled PyTorch.

Both sides run the size medium, on the same number of threads. PyTorch runs the pair's optimized
form. A shared machine's speed drifts, so the sides take turns, and the best median of each counts.
A measurement that fails or passes its time limit is reported, and the others go on.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
# Eager PyTorch's latency over the variant's.
TARGETS: dict[str, dict[str, float]] = {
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
FORMS = ("eager", "compiled")
ROUNDS = 15
TIMED_OUT = 124
HEADINGS = ("Suite", "Variant", "kgate", "Eager", "Ratio", "Target", "Compiled", "Ratio", "Target")


def time_kgate(options: argparse.Namespace, suite: str) -> dict[str, Any]:
    """The run's JSON. kgate says why a variant was not timed."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            *(options.kgate, "run", suite, "--device", "cpu", "--size", "medium"),
            *("--variant", ",".join(TARGETS[suite]), *SETTINGS.get(suite, [])),
            *("--rounds", str(ROUNDS), "--db", f"{folder}/bench.db", "--json"),
        ]
        threads = {"KGATE_CPU_THREADS": str(options.threads)}
        done = subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, **threads})
    return dict(json.loads(done.stdout or '{"results": [], "environment": {}}'))


def take_turns(options: argparse.Namespace, suite: str, facts: dict[str, Any]) -> dict[str, float]:
    """The best median in milliseconds of each variant, and of PyTorch's forms."""
    peer = YARDSTICKS.get(suite, BENCH.parent / "suites" / suite / "peer.py")
    command = [
        *("timeout", str(options.timeout), options.python, "-B", BENCH / "peer_times.py", peer),
        *("--threads", str(options.threads), "--seconds", str(options.seconds)),
    ]
    best: dict[str, float] = {}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as torch:
        assert torch.stdin and torch.stdout
        theirs = json.loads(torch.stdout.readline() or "{}")
        for _ in range(options.turns):
            run = time_kgate(options, suite)
            facts.update({**run["environment"], **theirs})
            times = latencies_ms(run, theirs.get("params", {}))
            with contextlib.suppress(BrokenPipeError, ValueError):
                for form in FORMS:
                    torch.stdin.write(f"{form}\n".encode())
                    times[form] = float(torch.stdout.readline())
            best |= {name: min(ms, best.get(name, ms)) for name, ms in times.items()}
    if torch.returncode == TIMED_OUT:
        print(f"bench-peers: PyTorch took over {options.timeout} s on {suite}", file=sys.stderr)
    return best


def latencies_ms(run: dict[str, Any], peer_params: dict[str, Any]) -> dict[str, float]:
    timed = [result for result in run["results"] if "latency_ns" in result["metrics"]]
    for result in timed:
        for key, value in peer_params.items():
            if isinstance(value, int) and result["params"].get(key, value) != value:
                sys.exit(f"bench-peers: {result['name']} and its peer differ in {key}")
    return {result["name"].split("/")[1]: result["metrics"]["latency_ns"] / 1e6 for result in timed}


def shown(milliseconds: float | None) -> str:
    return "not measured" if milliseconds is None else f"{milliseconds:,.1f} ms"


def beside(ours: float | None, theirs: float | None, target: float) -> tuple[str, str, bool | None]:
    """Their time, the ratio, and whether it reaches the target."""
    if ours is None or theirs is None:
        return shown(theirs), "", None
    return shown(theirs), f"{theirs / ours:.2f}x", theirs / ours >= target


def print_row(*cells: str) -> None:
    print("| " + " | ".join(f"{cell:12}" for cell in cells) + " |", flush=True)


def print_suite(options: argparse.Namespace, suite: str, facts: dict[str, str]) -> bool:
    """False if anything was not measured."""
    targets = TARGETS[suite]
    ours = take_turns(options, suite, facts)
    eager, compiled = (ours.pop(form, None) for form in FORMS)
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
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.5, help="for a PyTorch form in a turn")
    parser.add_argument("--timeout", type=int, default=400, help="seconds for PyTorch on one suite")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(TARGETS):
        parser.error(f"no target for {', '.join(sorted(unknown))}")
    print_row(*HEADINGS)
    print_row(*["---"] * len(HEADINGS))
    facts: dict[str, str] = {}
    complete = [print_suite(options, suite, facts) for suite in options.suites or TARGETS]
    print(
        f"\nThreads: {options.threads}. PyTorch {facts.get('version', 'did not run')}. "
        f"{facts.get('onednn', 'No oneDNN')}."
    )
    sys.exit(0 if all(complete) else 1)


if __name__ == "__main__":
    main()
