"""Holds includes to the order of the flow, with no circle between folders or between modules.

A module is a header with the source file of the same name. Usage: lint_includes.py [ROOT]
"""

import graphlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

# A stage may include only itself and the stages of earlier rows.
FLOW = [
    ["harness/include"],
    ["kernels", "harness/base"],
    ["suites", "harness/stats", "harness/csv"],
    ["harness/result"],
    ["harness/trace"],
    ["harness/collect"],
    ["harness/dry", "harness/import"],
    ["harness/device"],
    ["harness/diagnose"],
    ["harness/count"],
    ["harness/measure"],
    ["harness/probes", "harness/store"],
    ["harness/doctor"],
    ["harness/compare"],
    ["harness/history"],
    ["harness/gate"],
    ["harness/ab"],
    ["harness/diff"],
    ["harness/export", "reports"],
    ["harness/cli"],
]
ROW_OF = {stage: row for row, stages in enumerate(FLOW) for stage in stages}
SEARCHED = ["harness", "harness/include", "kernels", "."]


class Include(NamedTuple):
    source: Path
    line: int
    header: Path

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.header}"


def stage_of(path: Path) -> str:
    return "/".join(path.parts[: 2 if path.parts[0] == "harness" else 1])


def sources_in(root: Path) -> list[Path]:
    tops = ("harness", "kernels", "suites", "reports")
    found = (path for top in tops for path in (root / top).rglob("*"))
    return sorted(path.relative_to(root) for path in found if path.suffix in (".c", ".h", ".cu"))


def includes_of(root: Path, source: Path) -> Iterator[Include]:
    for number, line in enumerate((root / source).read_text().splitlines(), 1):
        if named := re.match(r'\s*#\s*include\s*["<](.*?)[">]', line):
            places = (Path(folder, named[1]) for folder in (str(source.parent), *SEARCHED))
            if header := next((place for place in places if (root / place).is_file()), None):
                yield Include(source, number, Path(os.path.normpath(header)))


def against_the_flow(include: Include) -> bool:
    user, used = stage_of(include.source), stage_of(include.header)
    return user != used and ROW_OF.get(used, len(FLOW)) >= ROW_OF.get(user, len(FLOW))


def circles(includes: list[Include], node_of: Callable[[Path], Path]) -> Iterator[list[Include]]:
    edges: dict[Path, dict[Path, Include]] = defaultdict(dict)
    for include in includes:
        user, used = node_of(include.source), node_of(include.header)
        if user != used:
            edges[user].setdefault(used, include)
    while True:
        try:
            graphlib.TopologicalSorter(edges).prepare()
            return
        except graphlib.CycleError as error:
            nodes = error.args[1]
            yield [edges[user].pop(used) for used, user in zip(nodes, nodes[1:], strict=False)]


def faults_in(root: Path) -> Iterator[str]:
    sources = sources_in(root)
    for stage in sorted({stage_of(source) for source in sources} - ROW_OF.keys()):
        yield f"{stage} has no place in the flow: add it to FLOW in scripts/lint_includes.py"
    includes = [include for source in sources for include in includes_of(root, source)]
    for include in filter(against_the_flow, includes):
        yield f"{include}, against the flow"
    inner = [include for include in includes if not against_the_flow(include)]
    for circle in circles(inner, lambda path: path.parent):
        yield "a circle of folders:" + "".join(f"\n  {include}" for include in circle)
    for circle in circles(inner, lambda path: path.with_suffix("")):
        yield "a circle of modules:" + "".join(f"\n  {include}" for include in circle)


if __name__ == "__main__":
    sys.exit("\n".join(faults_in(Path(*sys.argv[1:]))) or None)
