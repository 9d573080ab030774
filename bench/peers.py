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


def measure(kgate: str, suite: str | Path, variant: str, *words: str) -> dict[str, Any]:
    """The variant's result, with its run's environment."""
    with tempfile.TemporaryDirectory() as folder:
        case = ("--device", "cpu", "--size", "full", "--variant", variant, *words)
        run = output_of(kgate, "run", suite, *case, "--db", Path(folder) / "bench.db", "--json")
    return {**run["results"][0], "environment": run["environment"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kgate", required=True, help="the program")
    parser.add_argument("--python", required=True, help="a Python that has torch")
    options = parser.parse_args()
    for suite, target in TARGET_RATIOS.items():
        peer_file = SUITES / suite / "peer.py"
        peer = measure(options.kgate, peer_file, "optimized", "--python", options.python)
        theirs = peer["metrics"]["latency_ns"]
        ours = measure(options.kgate, suite, "fused")["metrics"]["latency_ns"]
        print(
            f"{suite}: fused {ours / 1e6:.1f} ms, optimized PyTorch {theirs / 1e6:.1f} ms "
            f"({peer['environment']['torch_version']}): {theirs / ours:.1f}x, "
            f"{'meets' if theirs / ours >= target else 'misses'} the target of {target}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
