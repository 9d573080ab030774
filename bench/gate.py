"""How `accept`, `gate` and `compare` grow with a trace's ranges, and with a job's ranks."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "support"))
from gates import Program, step, within  # noqa: E402

GROWTH, MOST_TIME_GROWTH, MOST_FILE_GROWTH, REPEATS = 8, 14, 1.1, 3
# Each command with its exit status. Run 2 has one more kernel in every range.
COMMANDS = {"accept 1": 0, "gate 1": 0, "gate 2": 1, "compare 1 2": 0}


def many_ranges(count: int, kernels: int) -> list[Program]:
    return [Program([within(f"request_{i}", ["gemm"] * kernels) for i in range(count)])]


def many_ranks(count: int, kernels: int) -> list[Program]:
    layers = [within(f"layer_{i}", ["gemm"] * kernels) for i in range(10)]
    return [Program([step(layers)] * 2, rank=rank) for rank in range(count)]


def cpu_seconds(command: list[str], folder: Path, status: int = 0) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*command, "--db", "kgate.db"], cwd=folder, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != status:
        sys.exit(f"{command} exited {done.returncode}: {done.stderr.decode()}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(program: str, jobs: list[list[Program]]) -> tuple[dict[str, float], int]:
    """The least CPU time of each command, and the lines of the accepted file."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "traces").mkdir()
        for job in jobs:
            for rank, each in enumerate(job):
                (folder / f"traces/{rank}.json").write_text(each.trace.text())
            cpu_seconds([program, "import", "--name", "job", "traces"], folder)
        accepted = folder / "baselines/job.yml"
        times: dict[str, list[float]] = {words: [] for words in COMMANDS}
        for _ in range(REPEATS):
            accepted.unlink(missing_ok=True)
            for words, status in COMMANDS.items():
                times[words].append(cpu_seconds([program, *words.split()], folder, status))
        return {words: min(all_) for words, all_ in times.items()}, accepted.read_text().count("\n")


def main(program: str) -> int:
    missed = False
    for what, make, few in (("ranges", many_ranges, 2000), ("ranks", many_ranks, 128)):
        (small, short), (large, long) = (
            measure(program, [make(count, 1), make(count, 2)]) for count in (few, few * GROWTH)
        )
        print(f"{few:,} and {few * GROWTH:,} {what}: {short:,} and {long:,} lines accepted")
        missed |= what == "ranks" and long > short * MOST_FILE_GROWTH
        for words in COMMANDS:
            growth = large[words] / small[words]
            print(f"  {words:12} {small[words]:5.2f} s {large[words]:5.2f} s of CPU {growth:5.1f}x")
            missed |= growth > MOST_TIME_GROWTH
    print(f"target: at most {MOST_TIME_GROWTH}x the time for {GROWTH}x the input")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).resolve())))
