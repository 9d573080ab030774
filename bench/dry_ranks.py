"""What a dry run of a 70B Llama on 8 GPUs costs this machine."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GIB = 1 << 30


def descendants(pid: int) -> list[int]:
    children = [
        int(child)
        for listing in Path(f"/proc/{pid}/task").glob("*/children")
        for child in listing.read_text().split()
    ]
    return [pid, *(each for child in children for each in descendants(child))]


def held_bytes(root: int) -> int:
    """The memory that the processes own, page tables included. Mapped libraries are shared."""
    try:
        lines = [
            line.split()
            for pid in descendants(root)
            for line in Path(f"/proc/{pid}/status").read_text().splitlines()
        ]
    except OSError:
        return 0
    return sum(1024 * int(line[1]) for line in lines if line[0] in ("RssAnon:", "VmPTE:"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kgate", required=True, help="the program")
    parser.add_argument("--python", required=True, help="a Python with torch and transformers")
    parser.add_argument("--gpus", default="8")
    parser.add_argument("--layers", default="80")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/run.json", "w+") as printed:
        command = [options.kgate, "record", "--json", "--db", f"{folder}/bench.db", "--name=llama"]
        command += ["--device=dry", "--gpus", options.gpus, "--", options.python, "-m"]
        command += ["torch.distributed.run", "--standalone", "--nproc-per-node", options.gpus]
        command += [
            Path(__file__).with_name("tensor_parallel_llama.py"),
            "--layers",
            options.layers,
        ]
        start, peak = time.monotonic(), 0
        with subprocess.Popen(command, stdout=printed) as recording:
            while recording.poll() is None:
                peak = max(peak, held_bytes(recording.pid))
                time.sleep(0.2)
        if recording.returncode != 0:
            sys.exit("bench-dry-ranks: the dry run failed")
        printed.seek(0)
        results = json.load(printed)["results"]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{options.layers} layers on {options.gpus} GPUs: {time.monotonic() - start:.0f} s, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {peak / GIB:.1f} GiB of host memory"
    )
    for entry in results:
        if entry.get("rank") == 0 and entry["name"] in ("llama/prefill", "llama/decode"):
            counts = entry["metrics"]
            print(
                f"{entry['name']}, rank 0, dry run: {counts['kernels']} kernels, "
                f"{counts['collectives']} collectives of {counts['collective_bytes']} bytes, "
                f"{counts['peak_memory_bytes'] / GIB:.1f} GiB of device memory"
            )


if __name__ == "__main__":
    main()
