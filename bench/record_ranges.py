"""Times `kgate record` on 5 million ranges: the CPU time of all its processes, and peak memory."""

import json
import sys
import tempfile

from import_speed import measure, show

RANGES, RANGES_PER_STEP = 5_000_000, 5
MOST_SECONDS, MOST_MEGABYTES = 5, 400


def main(program: str, marker: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        steps = RANGES // RANGES_PER_STEP
        cost = measure(program, "record", "--json", "--db", f"{folder}/db", "--", marker, steps)
    run = json.loads(cost.output)
    if not run["complete"] or sum(each["instances"] for each in run["results"][1:]) != RANGES:
        sys.exit("ranges were lost")
    print(f"record of {RANGES:,} ranges (CPU time, peak memory)")
    return 0 if show("kgate record", cost, MOST_SECONDS, MOST_MEGABYTES) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
