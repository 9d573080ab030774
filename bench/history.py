"""Times `gate --history` and `history` over 1,000 made-up nights of 200 results."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "support"))
import stores  # noqa: E402

NIGHTS, RESULTS, REPEATS = 1000, 200, 3
RULES = 'version: 1\nrules:\n  - match: "*/*"\n    max_increase: {kernels: 0%}\n'
TARGET_SECONDS = {
    "gate --history --branch main --rules rules.yml --against previous": 1,
    "history": 10,
    "history --json": 10,
}


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Wall and CPU seconds."""
    wall, cpu = time.perf_counter(), children_cpu_seconds()
    subprocess.run([*command, "--db", "kgate.db"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - wall, children_cpu_seconds() - cpu


def main(program: str) -> int:
    missed = False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stores.write_nights(folder / "kgate.db", NIGHTS, RESULTS)
        (folder / "rules.yml").write_text(RULES)
        # The first write brings the store to today's schema.
        measure([program, "prune", "--keep", str(NIGHTS)], folder)
        megabytes = (folder / "kgate.db").stat().st_size / 1e6
        print(f"{NIGHTS:,} nights x {RESULTS} results: {megabytes:.0f} MB; medians of {REPEATS}")
        for words, target in TARGET_SECONDS.items():
            times = sorted(measure([program, *words.split()], folder) for _ in range(REPEATS))
            wall, cpu = times[REPEATS // 2]
            print(f"{wall:6.2f} s ({cpu:.2f} s of CPU; target {target} s)  kgate {words}")
            missed |= wall >= target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).resolve())))
