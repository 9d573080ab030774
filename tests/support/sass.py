"""The machine code in the built fatbins, as NVIDIA's cuobjdump and nvdisasm read it."""

import os
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest
from driver import BUILD, HAS_CUDA, SANITIZED

# They come with a whole toolkit, or as PyPI's nvidia-cuda-cuobjdump and nvidia-cuda-nvdisasm.
SEARCHED = os.pathsep.join(
    [*(f"{folder}/nvidia/cu13/bin" for folder in sys.path), f"{os.getenv('CUDA_HOME')}/bin"]
)
CUOBJDUMP = shutil.which("cuobjdump", path=SEARCHED)
LINE = re.compile(r"^\s+/\*([0-9a-f]{4,})\*/\s+(@\S+ )?\s*(\S+) ?(.*?)\s*;", re.MULTILINE)
TENSOR_CORE = r"HMMA\.16816\.F32\.BF16"

needs_sass = pytest.mark.skipif(
    not HAS_CUDA or SANITIZED or not CUOBJDUMP, reason="needs the plain CUDA build and cuobjdump"
)


class Instruction(NamedTuple):
    address: int
    guard: str
    name: str
    operands: str


def machine_code(family, architecture="sm_90"):
    """The instructions of each kernel in kernels/FAMILY.cu, by name."""
    fatbin = BUILD / "obj" / "kernels" / f"{family}.fatbin"
    if f"'{architecture}'" not in fatbin.with_suffix(".fatbin.log").read_text():
        pytest.skip(f"CUDA_ARCHS leaves out {architecture}")
    listing = subprocess.check_output(
        [CUOBJDUMP, "-sass", "-arch", architecture, fatbin], text=True, env={"PATH": SEARCHED}
    )
    _, *parts = re.split(r"Function : (\w+)", listing)
    return {
        name: [Instruction(int(at, 16), *rest) for at, *rest in LINE.findall(code)]
        for name, code in zip(parts[::2], parts[1::2], strict=True)
    }


def places(code, pattern):
    """Where the instructions whose names match lie. Ones that are never run are left out."""
    live = ((i, step) for i, step in enumerate(code) if step.guard != "@!PT ")
    return [i for i, step in live if re.fullmatch(pattern, step.name)]


def count(code, pattern):
    return len(places(code, pattern))


def wide_loads(code):
    return count(code, r"LDG\..*128.*")


def wide_stores(code):
    return count(code, r"STG\..*128.*")


def assert_lean(name, code):
    assert count(code, r"(LDL|STL).*") == 0, f"{name} spills, or keeps an array in local memory"
    assert count(code, r"I2F\..*RP") == 0, f"{name} divides integers"


def straight_stretches(code):
    """The parts between jumps and exits."""
    ends = places(code, r"BRA.*|EXIT")
    return [code[start + 1 : end] for start, end in zip([-1, *ends], ends, strict=False)]


def loop_around(code, pattern):
    """The shortest loop that holds such an instruction."""
    loops = []
    for end in places(code, r"BRA.*"):
        target = int(code[end].operands.split()[-1], 16)
        body = [step for step in code[: end + 1] if step.address >= target]
        if count(body, pattern):
            loops.append(body)
    return min(loops, key=len)


def lean_kernels(family, word=""):
    """The family's kernels whose names hold `word`, each checked by assert_lean()."""
    kernels = {name: code for name, code in machine_code(family).items() if word in name}
    for name, code in kernels.items():
        assert_lean(name, code)
    return kernels
