"""What ptxas reported as it compiled each kernel for each architecture."""

import re

import pytest
from driver import BUILD, ROOT, needs_cuda_build

SOURCES = sorted((ROOT / "kernels").rglob("*.cu"))
ENTRY = re.compile(r"Compiling entry function '(\w+)' for '(\w+)'")
LOCAL_MEMORY = re.compile(r"(\d+) bytes (stack frame|spill stores|spill loads|cumulative stack)")


def local_memory_users(report):
    """Each kernel's use of local memory, as (kernel, architecture, kind)."""
    _, *parts = ENTRY.split(report)
    assert parts, "the report names no kernel"
    found = []
    for kernel, architecture, section in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        uses = LOCAL_MEMORY.findall(section)
        assert len(uses) >= 3, section
        found += [(kernel, architecture, kind) for size, kind in uses if int(size)]
    return found


@needs_cuda_build
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_no_kernel_spills_or_keeps_a_stack(source):
    report = BUILD / "obj" / source.relative_to(ROOT).with_suffix(".fatbin.log")
    assert local_memory_users(report.read_text()) == []


def test_a_spill_would_be_seen():
    report = (
        "ptxas info    : Compiling entry function 'lean' for 'sm_80'\n"
        "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
        "ptxas info    : Compiling entry function 'fat' for 'sm_90'\n"
        "    40 bytes stack frame, 0 bytes spill stores, 8 bytes spill loads\n"
    )
    assert local_memory_users(report) == [
        ("fat", "sm_90", "stack frame"),
        ("fat", "sm_90", "spill loads"),
    ]
