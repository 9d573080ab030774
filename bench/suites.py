"""Times `kgate run` at both sizes on the CPU device, against its targets."""

import os
import subprocess
import sys
import tempfile
import time

TARGET_SECONDS = {"smoke": 15, "full": 300}
TARGET_BYTES = 8e9


def measure(program: str, size: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        words = [program, "run", "--device", "cpu", "--size", size, "--db", f"{folder}/bench.db"]
        start = time.monotonic()
        child = subprocess.Popen(words)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
    peak_bytes = usage.ru_maxrss * 1024
    met = status == 0 and seconds < TARGET_SECONDS[size] and peak_bytes < TARGET_BYTES
    print(
        f"\n{size}: {seconds:.1f} s (target {TARGET_SECONDS[size]}), largest process "
        f"{peak_bytes / 1e9:.2f} GB (target {TARGET_BYTES / 1e9:.0f}): "
        f"{'met' if met else 'MISSED'}\n",
        flush=True,
    )
    return met


if __name__ == "__main__":
    outcomes = [measure(sys.argv[1], size) for size in TARGET_SECONDS]
    sys.exit(0 if all(outcomes) else 1)
