"""Times the fused variants on the CPU device against the optimized PyTorch peers, at full size."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SUITES = Path(__file__).resolve().parent.parent / "suites"
TARGET_RATIOS = {"pos-embed": 20, "mask-index": 8}


def output_of(*command: str | Path) -> dict[str, Any]:
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench-peers: {error}")
    return dict(json.loads(done.stdout))


def fused_ns(kgate: str, suite: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        case = ("--device", "cpu", "--size", "full", "--variant", "fused")
        run = output_of(kgate, "run", suite, *case, "--db", Path(folder) / "bench.db", "--json")
    (fused,) = [entry for entry in run["results"] if entry["name"] == f"{suite}/fused"]
    if fused["state"] != "ok":
        sys.exit(f"bench-peers: {suite}: {fused['message']}")
    return float(fused["metrics"]["latency_ns"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kgate", required=True, help="the program")
    parser.add_argument("--python", required=True, help="a Python that has torch")
    options = parser.parse_args()
    for suite, target in TARGET_RATIOS.items():
        peer = output_of(options.python, "-B", SUITES / suite / "peer.py", "--size=full", "--time")
        (theirs,) = [t["latency_ns"] for t in peer["timings"] if t["variant"] == "optimized"]
        ours = fused_ns(options.kgate, suite)
        print(
            f"{suite}: fused {ours / 1e6:.1f} ms, optimized PyTorch {theirs / 1e6:.1f} ms "
            f"({peer['torch']}, {peer['threads']} threads): {theirs / ours:.1f}x, "
            f"{'meets' if theirs / ours >= target else 'misses'} the target of {target}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
