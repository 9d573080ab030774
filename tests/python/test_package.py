"""The package and the observer's start, with no PyTorch."""

import re
import sys

import pytest
from acting import traces
from driver import BUILD, PROGRAM, ROOT, SANITIZED
from torch_runs import run_pytest, run_python

needs_plain_build = pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")

# The stand-in's runtime, called as a framework would call it.
CUDA = """\
import ctypes
cuda, memory = ctypes.CDLL(None), ctypes.c_void_p()
def upload(size):
    cuda.cudaMalloc(ctypes.byref(memory), ctypes.c_size_t(size))
    cuda.cudaMemcpy(memory, bytes(size), ctypes.c_size_t(size), 1)
"""


def python(folder, program, **options):
    return run_python(folder, "-c", program, python=sys.executable, **options)


def test_an_import_loads_no_framework_and_no_library(tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('imported')")
    program = "import kgate; kgate.count, kgate.start; print(open('/proc/self/maps').read())"
    assert "libkgate" not in python(tmp_path, program, env={"KGATE_DEVICE": "dry"})


def test_the_module_runs_the_program(tmp_path, kgate):
    output = run_python(tmp_path, "-m", "kgate", "--version", python=sys.executable)
    assert output == kgate("--version").stdout


def test_a_count_with_nothing_started_is_an_error(tmp_path):
    output = python(tmp_path, "import kgate\nwith kgate.count(): pass", status=1)
    assert "has not been started" in output and 'kgate.start("dry")' in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("'tpu'", "give dry, dry:GPU or cuda"), ("'dry:h1'", "h100"), ("values='some'", "small")],
)
def test_a_bad_start_names_the_choices(tmp_path, arguments, message):
    output = python(tmp_path, f"import kgate; kgate.start({arguments})", status=1)
    assert message in output.splitlines()[-1]


@needs_plain_build
def test_blocks_count_any_cuda_library_and_leave_no_files(tmp_path):
    program = f"""\
import kgate
kgate.start("dry")
{CUDA}
with kgate.count() as before_any_call:
    pass
assert before_any_call.metrics["kernels"] == 0
upload(1)
with kgate.count() as outer:
    upload(10)
    with kgate.count() as inner:
        upload(100)
print(outer.metrics["h2d_bytes"], inner.metrics["h2d_bytes"], "unknown_reads" in inner.metrics)
"""
    assert python(tmp_path, program, env={"TMPDIR": str(tmp_path)}) == "110 100 False\n"
    assert not list(tmp_path.iterdir())


def write_cpu_build(folder):
    (folder / "torch.py").write_text("__version__ = '2.9.1+cpu'\nclass version: cuda = None\n")


def test_a_cpu_build_of_pytorch_is_refused_with_the_remedy(kgate):
    write_cpu_build(kgate.folder)
    remedy = "2.9.1+cpu was built without CUDA"
    command = ["--device", "dry", "--", sys.executable, "-c", "import torch"]
    assert remedy in kgate("record", *command, status=3).stderr
    program = "import kgate; kgate.start(); import torch\nwith kgate.count(): pass"
    output = python(kgate.folder, program, status=1)
    assert remedy in output and "pip install" in output


def test_the_programs_own_sitecustomize_still_runs(kgate):
    own = kgate.write("own/sitecustomize.py", "print('own ran')\nOWN = 1\n")
    program = f"import sitecustomize; assert sitecustomize.OWN\n{CUDA}upload(4)"
    command = ["--device", "dry", "--", sys.executable, "-c", program]
    done = kgate("record", *command, env={"PYTHONPATH": str(own.parent)}, status=None)
    assert done.stdout.count("own ran") == 1 and "Traceback" not in done.stderr


def test_the_plug_in_leaves_other_tests_alone_and_needs_a_device(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import os\ndef test_plain(): assert 'KGATE_SPOOL' not in os.environ\n"
        "def test_gated(gpu_gate):\n    with gpu_gate(): pass\n"
        "def test_forgotten(gpu_gate): gpu_gate()\n"
    )
    output = run_pytest(tmp_path, python=sys.executable, status=1)
    assert "run pytest with --kgate-device dry" in output and "`with` statement" in output
    assert "1 failed, 2 passed, 1 error" in output


def test_the_observers_numbers_are_those_of_the_headers():
    def without_comments(name):
        return re.sub(r"/\*.*?\*/", "", (ROOT / "harness" / name).read_text(), flags=re.S)

    kinds = re.findall(r"EVENT_(\w+),", without_comments("trace/event.h").partition("}")[0])
    bits = dict(re.findall(r"TRACE_SEES_(\w+) = (1 << \d+)", without_comments("trace/trace.h")))
    spool = (PROGRAM.parents[1] / "lib/kgate/python/kgate/_observer/spool.py").read_text()
    numbers = [kinds.index(kind) for kind in ("HOST_OP", "RANGE", "FRAME", "READ", "GUESS")]
    assert f"OPERATOR, RANGE, FRAME, READ, GUESS = {str(numbers)[1:-1]}\n" in spool
    assert f"SEES_COMPILER = {bits['HOST_OPS']}, {bits['READS']}, {bits['COMPILER']}\n" in spool


@needs_plain_build
@traces
def test_a_block_on_a_gpu_is_counted_from_cuptis_records(tmp_path):
    program = f"""\
import ctypes, kgate
kgate.start("cuda")
try:
    with kgate.count(): pass
except kgate.Error as error:
    print(error)
cupti = ctypes.CDLL("{BUILD}/tests/doubles/libcupti.so.13")
class Call(ctypes.Structure):
    _fields_ = [(f"word{{n}}", ctypes.c_uint64) for n in range(3)]
cupti.cupti_feed_begin.restype = Call
def launch(name):
    call = cupti.cupti_feed_begin(b"cudaLaunchKernel")
    cupti.cupti_feed_kernel(call, 7, name)
    cupti.cupti_feed_end(call)
    cupti.cupti_feed_wait()
cupti.cupti_feed_initialize()
launch(b"before")
with kgate.count() as outer:
    launch(b"first")
    with kgate.count() as inner:
        launch(b"second")
print(sorted(outer.kernels), inner.kernels, [m for m in inner.metrics if m.endswith("_ns")])
"""
    refusal, counts = python(tmp_path, program).splitlines()
    assert "saw no GPU" in refusal
    assert counts == "['first', 'second'] {'second': 1} ['kernel_time_ns']"
