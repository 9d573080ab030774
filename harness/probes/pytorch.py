"""The PyTorch programs that probes P12 and P13 trace. Each prints `KEY VALUE` lines."""

import sys
from collections.abc import Callable
from pathlib import Path

try:
    import torch
except ImportError as error:
    print("skipped this Python has no PyTorch:", error)
    sys.exit()


def in_range(name: str, work: Callable[[], object]) -> None:
    torch.cuda.nvtx.range_push(name)
    try:
        work()
    finally:
        torch.cuda.nvtx.range_pop()


def add_ten_times(x: torch.Tensor) -> None:
    for _ in range(10):
        x.add_(1)


def run_compiled(x: torch.Tensor) -> None:
    compiled = torch.compile(lambda y: (y.sin() * 2).relu())
    try:
        compiled(x)
    except Exception as error:  # it needs Triton, a C compiler and Python's headers
        print("uncompiled", type(error).__name__)
        return
    in_range("compiled", lambda: compiled(x))


def ranges() -> None:
    x = torch.zeros(1, device="cuda")
    x.add_(1).item()
    in_range("adds", lambda: add_ten_times(x))
    in_range("item", x.item)
    with torch.autograd.profiler.emit_nvtx():
        in_range("annotated adds", lambda: add_ten_times(x))
    run_compiled(torch.ones(4096, device="cuda"))
    torch.cuda.synchronize()
    maps = Path("/proc/self/maps").read_text().splitlines()
    print("cuptis", len({line.split()[-1] for line in maps if "libcupti" in line}))


def clash() -> None:
    x = torch.zeros(1, device="cuda")
    in_range("before", lambda: add_ten_times(x))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        in_range("during", lambda: add_ten_times(x))
        torch.cuda.synchronize()
    in_range("after", lambda: add_ten_times(x))
    torch.cuda.synchronize()


def run(program: Callable[[], None]) -> None:
    if torch.cuda.is_available():
        program()
    else:
        print("skipped this PyTorch cannot use the GPU")


if torch.version.cuda is None:
    print("skipped this PyTorch was built without CUDA")
else:
    print("version", torch.__version__)
    # The range opens before CUDA starts.
    in_range("outermost", lambda: run({"ranges": ranges, "clash": clash}[sys.argv[1]]))
