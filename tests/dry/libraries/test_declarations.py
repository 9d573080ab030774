"""The stand-ins declare what they need themselves. This holds that to NVIDIA's headers."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from driver import ROOT

INCLUDE = Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda") / "include"
HEADERS = {"cublas": ["cublas_v2.h", "cublasLt.h"], "cudnn": ["cudnn.h"], "nccl": ["nccl.h"]}
DECLARATION = re.compile(r"\b((?:cublas|cudnn|nccl)\w+) \((.*?)\);")
CONSTANT = re.compile(r"\b((?:CUBLAS|CUDA_|CUDNN_|NCCL_|nccl)\w+) = (-?\d+)")
NEWER = re.compile("MOE_GROUPED_MATMUL_BWD|ROPE")
NEWEST_NAME = {"cublas": "cublasSgemm_v2_64", "cudnn": "OPERATION_SDPA_BWD", "nccl": "ncclAlltoAll"}


def compile_c(source, *flags):
    command = ["gcc", "-x", "c", "-D_GNU_SOURCE", f"-I{INCLUDE}", f"-I{ROOT}/harness", *flags, "-"]
    command += [f"-I{ROOT}/harness/include"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(params=HEADERS)
def library(request):
    """Its stand-in's files, and the lines that include its real headers."""
    headers = HEADERS[request.param]
    includes = "".join(f"#include <{header}>\n" for header in headers)
    if not (INCLUDE / headers[0]).exists():
        pytest.skip(f"the toolkit has no {headers[0]}")
    if NEWEST_NAME[request.param] not in compile_c(includes, "-E"):
        pytest.skip(f"this {headers[0]} is older than the stand-in")
    return sorted((ROOT / "harness" / "dry" / request.param).glob("*.[ch]")), includes


def signatures(source, listing):
    compile_c(source, "-fsyntax-only", "-aux-info", listing)
    return {
        name: [] if parameters in ("void", "/* ??? */") else parameters.split(", ")
        for name, parameters in DECLARATION.findall(listing.read_text())
    }


def passed_as(parameter):
    """A C type that is passed as this parameter of a stand-in is."""
    if "*" in parameter:
        return "void *"
    return parameter.rsplit(" ", 1)[0].replace("job_id", "ncclUniqueId")


def test_constants_have_nvidias_values(library):
    files, includes = library
    declared = compile_c(includes, "-E", "-dD")
    constants = [pair for file in files for pair in CONSTANT.findall(file.read_text())]
    # The stand-in also knows the grouped products and rotations of cuDNN 9.22 to 9.28.
    constants = [pair for pair in constants if pair[0] in declared or not NEWER.search(pair[0])]
    assert len(constants) > 10
    checks = "".join(f'_Static_assert({name} == {value}, "{name}");\n' for name, value in constants)
    compile_c(includes + checks, "-fsyntax-only")


def test_parameters_are_the_first_of_nvidias(library, tmp_path):
    files, includes = library
    real = signatures(includes, tmp_path / "real")
    # The FP16 products are declared only to C++, and are shaped like the FP32 ones.
    real |= {re.sub("Sgemm(_v2)?", "Hgemm", name): real[name] for name in real if "Sgemm" in name}
    checks = []
    for file in files:
        for name, parameters in signatures(f'#include "{file}"', tmp_path / "ours").items():
            assert len(parameters) <= len(real[name]), name
            checks += [
                f'_Static_assert(PASSED({passed_as(ours)}) == PASSED({theirs}), "{name}");\n'
                for ours, theirs in zip(parameters, real[name], strict=False)
            ]
    assert len(checks) > 50
    passed = "#define PASSED(type) (sizeof(type) * 100 + __builtin_classify_type(*(type *)0))\n"
    compile_c(includes + passed + "".join(checks), "-fsyntax-only")
