"""What nvcc makes of the fused kernels of pos-embed, mask-index and patch-embed."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from driver import HAS_CUDA, ROOT, SANITIZED

NVCC = Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda") / "bin" / "nvcc"
SIXTEEN_BYTES = r"(?:v4\.[a-z]32|v2\.[a-z]64)"

pytestmark = pytest.mark.skipif(
    not HAS_CUDA or not NVCC.exists() or SANITIZED, reason="only the plain CUDA build has it"
)


def kernels_of(family):
    """The PTX of each kernel in kernels/FAMILY.cu whose name says that it is fused."""
    command = [NVCC, "-O3", "-arch=sm_80", "-Iharness/include", "-Ikernels", "-ptx", "-o", "-"]
    ptx = subprocess.run(
        [*command, f"kernels/{family}.cu"], cwd=ROOT, check=True, capture_output=True, text=True
    ).stdout
    parts = re.split(r"\.entry (\w+)\(", ptx)
    kernels = dict(zip(parts[1::2], parts[2::2], strict=True))
    fused = {name: code for name, code in kernels.items() if "fused" in name}
    for name, code in fused.items():
        assert not re.search(r"\b(div|rem)\.[su](32|64)", code), f"{name} divides"
        assert ".local" not in code, f"{name} keeps an array in local memory"
    return fused


def count(code, pattern):
    return len(re.findall(rf"\b{pattern}", code))


def wide_loads(code):
    return count(code, rf"ld\.global(?:\.nc)?\.{SIXTEEN_BYTES}")


def stores_are_all_wide(code):
    return count(code, rf"st\.global\.{SIXTEEN_BYTES}") == count(code, r"st\.global") > 0


def test_pos_embed_moves_whole_vectors():
    kernels = kernels_of("pos_embed")
    assert set(kernels) == {"pos_embed_fused", "pos_embed_fused_unaligned"}
    code = kernels["pos_embed_fused"]
    assert wide_loads(code) >= 4
    assert count(code, r"ld\.global(?:\.nc)?\.[a-z]16") == 0
    assert stores_are_all_wide(code)


def test_mask_index_moves_whole_vectors():
    kernels = kernels_of("mask_index")
    assert set(kernels) == {"mask_index_fused", "mask_index_fused_unaligned"}
    code = kernels["mask_index_fused"]
    # Each row has q, k and v for its one beta.
    assert wide_loads(code) >= 3 * count(code, r"ld\.global(?:\.nc)?\.[a-z]16") > 0
    assert stores_are_all_wide(code)


def test_patch_embed_runs_on_tensor_cores():
    kernels = kernels_of("patch_embed")
    assert len(kernels) == 3
    for name, code in kernels.items():
        assert count(code, r"wmma\.mma\.\S*m16n16k16\.f32\.bf16\.bf16\.f32") > 0, name
        shared_loads = count(code, r"wmma\.load\.\S*\.shared\.")
        assert shared_loads == count(code, r"wmma\.load\.") > 0, name
        assert count(code, rf"st\.global\.{SIXTEEN_BYTES}") > 0, name
    for name in ("patch_embed_fused", "patch_embed_fused_large"):
        assert count(kernels[name], r"ld\.global(?:\.nc)?\.f32") == 0, name
        assert wide_loads(kernels[name]) >= 12, name
