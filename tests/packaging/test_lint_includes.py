"""The lint that holds includes to the flow finds each kind of fault."""

import subprocess
import sys

import pytest
from driver import ROOT


def lint(folder, includes):
    for name, headers in includes.items():
        path = folder / "harness" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f'#include "{header}"\n' for header in headers))
    script = ROOT / "scripts" / "lint_includes.py"
    return subprocess.run([sys.executable, script, folder], capture_output=True, text=True)


def test_includes_along_the_flow_pass(tmp_path):
    files = {"gate/a.c": ["gate/a.h", "store/b.h", "stdio.h"], "gate/a.h": [], "store/b.h": []}
    assert lint(tmp_path, files).returncode == 0


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"store/b.c": ["gate/a.h"], "gate/a.h": []}, "b.c:1: includes harness/gate/a.h, against"),
        ({"store/b.c": ["../gate/a.h"], "gate/a.h": []}, "against the flow"),
        ({"csv/b.c": ["stats/a.h"], "stats/a.h": []}, "against the flow"),
        ({"novel/a.c": []}, "harness/novel has no place in the flow"),
        (
            {"gate/a.c": ["gate/b.h"], "gate/b.c": ["gate/a.h"], "gate/a.h": [], "gate/b.h": []},
            "a circle of modules",
        ),
        (
            {
                "gate/a.c": ["gate/x/b.h"],
                "gate/x/c.c": ["gate/d.h"],
                "gate/x/b.h": [],
                "gate/d.h": [],
            },
            "a circle of folders",
        ),
    ],
)
def test_each_fault_is_named(tmp_path, files, said):
    done = lint(tmp_path, files)
    assert done.returncode == 1 and said in done.stderr
