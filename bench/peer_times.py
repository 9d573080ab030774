"""Times one peer's optimized form at the size medium, eagerly or under torch.compile.

It answers each line "eager" or "compiled" with milliseconds. `kgate run` on a peer would also run
and compile its baseline, which takes most of the time.
"""

import argparse
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

FEWEST_ROUNDS = 3


def median_ms(run: Callable[[], object], budget_s: float) -> float:
    """A call that takes the whole budget is timed once."""
    run()
    times: list[float] = []
    while sum(times) < budget_s or (len(times) < FEWEST_ROUNDS and times[0] < budget_s):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="a file with SIZES and build()")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True, help="the budget of each answer")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_grad_enabled(False)
    sys.path.insert(0, str(options.peer.parent))
    peer = importlib.import_module(options.peer.stem)
    params = peer.SIZES.get("medium", peer.SIZES["full"])
    eager = peer.build(peer.peers.Inputs(torch.device("cpu"), params))["optimized"]
    forms = {"eager": eager, "compiled": torch.compile(eager)}
    print(json.dumps({"version": torch.__version__, "params": params}), flush=True)
    for request in sys.stdin:
        print(median_ms(forms[request.strip()], options.seconds), flush=True)


if __name__ == "__main__":
    main()
