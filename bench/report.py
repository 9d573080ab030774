"""Times `kgate report` over 1,000 nights of 200 results. The target is 20 s."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "support"))
import stores  # noqa: E402

NIGHTS, RESULTS, TARGET_SECONDS = 1000, 200, 20

# Fails on nearly every result, so that the report also traces failures to their commits.
RULES = 'version: 1\nrules:\n  - match: "*/*"\n    max: {kernels: 10}\n'


def main(program: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stores.write_nights(folder / "kgate.db", NIGHTS, RESULTS)
        (folder / "rules.yml").write_text(RULES)
        command = [program, "report", "--db", "kgate.db", "--rules", "rules.yml", "--json"]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE)
        seconds = time.perf_counter() - start
        report = json.loads(done.stdout)
        page_bytes = (folder / report["page"]).stat().st_size
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"report of {NIGHTS:,} nights x {RESULTS} results: {seconds:.1f} s"
        f" ({usage.ru_utime + usage.ru_stime:.1f} s of CPU; target {TARGET_SECONDS} s),"
        f" {len(report['plots'])} plots, a page of {page_bytes / 1e6:.1f} MB"
    )
    return 0 if seconds < TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).resolve())))
