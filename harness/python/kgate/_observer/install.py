"""Installs the observer in a PyTorch that has just been imported."""

import atexit
import functools
import os
import sys
from collections.abc import Iterator
from types import CodeType, ModuleType

import torch

from .. import _imports
from . import spool


def unusable_build() -> str | None:
    if torch.version.cuda is not None:
        return None
    return (
        f"PyTorch {torch.__version__} was built without CUDA, so it asks nothing of a GPU; install "
        "its CUDA build, which needs no GPU for a dry run: pip install --force-reinstall torch"
    )


def _refuse(reason: str) -> None:
    # Beside ONNX Runtime, PyTorch may only prepare the inputs.
    if "onnxruntime" not in sys.modules:
        print(f"kgate: {reason}", file=sys.stderr)
        spool.lose(reason)


def _code_in(value: object) -> Iterator[CodeType]:
    if isinstance(value, CodeType):
        yield value
        inner = list(value.co_consts)
    elif isinstance(value, type) and value.__module__.startswith(__package__ or ""):
        inner = list(vars(value).values())
    else:
        inner = [
            getattr(value, name) for name in ("__code__", "__wrapped__") if hasattr(value, name)
        ]
    for item in inner:
        yield from _code_in(item)


def _hide_from_compiler(eval_frame: ModuleType) -> None:
    """torch.compile takes every Python function that runs under it, and would take these."""
    folder = os.path.dirname(__file__)
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__package__}."):
            for value in vars(module).values():
                for code in () if isinstance(value, ModuleType) else _code_in(value):
                    if code.co_filename.startswith(folder):
                        eval_frame.skip_code(code)


@functools.cache
def observe_operators() -> None:
    from . import calls, engines, operators

    operators.install()
    calls.install()
    if spool.DRY:
        engines.install()
    reads = spool.SEES_READS if spool.DRY else 0
    spool.library.kgate_sees(spool.SEES_OPERATORS | spool.SEES_COMPILER | reads)


def observe_torch(recorded: bool) -> None:
    if reason := unusable_build():
        if recorded and spool.DRY:
            atexit.register(_refuse, reason)
        return
    from . import ranges

    ranges.install()
    # On a GPU, the rest would lengthen the times that `record` takes.
    if spool.DRY or not recorded or os.environ.get("KGATE_OPERATORS"):
        observe_operators()
    _imports.after("torch._dynamo.eval_frame", _hide_from_compiler)
    if spool.DRY and recorded:
        # An unseeded program's counts can follow its random numbers.
        rank = os.environ.get("RANK", "")
        torch.manual_seed(int(rank) if rank.isdecimal() else 0)
