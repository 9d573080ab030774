"""What nvcc makes of a file of kernels."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from driver import HAS_CUDA, ROOT, SANITIZED

NVCC = Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda") / "bin" / "nvcc"
SIXTEEN_BYTES = r"(?:v4\.[a-z]32|v2\.[a-z]64)"

needs_nvcc = pytest.mark.skipif(
    not HAS_CUDA or not NVCC.exists() or SANITIZED, reason="only the plain CUDA build has it"
)


def compiled_kernels(family):
    """The PTX of each kernel in kernels/FAMILY.cu, by name."""
    command = [NVCC, "-O3", "-arch=sm_80", "-Iharness/include", "-Ikernels", "-ptx", "-o", "-"]
    ptx = subprocess.run(
        [*command, f"kernels/{family}.cu"], cwd=ROOT, check=True, capture_output=True, text=True
    ).stdout
    parts = re.split(r"\.entry (\w+)\(", ptx)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def assert_lean(name, code):
    assert not re.search(r"\b(div|rem)\.[su](32|64)", code), f"{name} divides"
    assert ".local" not in code, f"{name} keeps an array in local memory"


def count(code, pattern):
    return len(re.findall(rf"\b{pattern}", code))


def wide_loads(code):
    return count(code, rf"ld\.global(?:\.nc)?\.{SIXTEEN_BYTES}")


def wide_stores(code):
    return count(code, rf"st\.global\.{SIXTEEN_BYTES}")
