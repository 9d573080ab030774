"""kgate.count(): the C core counts what the spool gains during a block."""

import contextlib
import ctypes
import functools
import json
import os
import sys
import time
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import _session, _table
from ._prefix import LIBRARIES
from ._session import Error

Counts = dict[str, float]

blocks = 0  # how many have begun


class Mark(NamedTuple):
    """A place in this process's spool."""

    path: bytes
    offset: int


class Block(ctypes.Structure):
    """`live_block` in count/library/block.c."""

    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("spool_path", "name", "trace_path")),
        *((name, ctypes.c_int64) for name in ("from_offset", "until_offset", "from_ns", "to_ns")),
        ("earlier_guesses", ctypes.c_int64),
    )


class Counted:
    """What a block asked of the GPU. It is filled when the block ends."""

    def __init__(self) -> None:
        self._answer: dict[str, Any] | None = None

    def _part(self, name: str) -> Any:
        if self._answer is None:
            raise Error("there are no counts until the block has ended without an exception")
        return self._answer[name]

    @property
    def metrics(self) -> Counts:
        """A metric that could not be measured is absent."""
        return dict(self._part("metrics"))

    @property
    def kernels(self) -> dict[str, int]:
        """Launches, by short name."""
        return dict(self._part("kernels"))

    @property
    def operators(self) -> dict[str, Counts]:
        """The metrics that are not 0, by innermost operator."""
        return dict(self._part("operators"))

    @property
    def lines(self) -> dict[str, Counts]:
        """The same, by source line, as "model.py:88"."""
        return dict(self._part("lines"))

    @property
    def guesses(self) -> list[str]:
        """The lines on which a dry run went on from a value that it never computed."""
        return list(self._part("guesses"))

    def __repr__(self) -> str:
        return "<not counted yet>" if self._answer is None else _table.as_text(self._answer)

    def _repr_html_(self) -> str | None:
        return None if self._answer is None else _table.as_html(self._answer)


@functools.cache
def _counter() -> ctypes.CDLL:
    library = ctypes.CDLL(os.path.join(LIBRARIES, "libkgate-count.so"))
    library.kgate_count_block.restype = ctypes.c_void_p
    return library


def mark() -> Mark:
    from ._observer import spool

    path = ctypes.create_string_buffer(4096)
    spool.library.kgate_mark.restype = ctypes.c_int64
    offset = spool.library.kgate_mark(path, ctypes.c_size_t(len(path)))
    if offset < 0:
        raise Error(f"cannot write a spool in {os.environ.get('KGATE_SPOOL')}")
    if spool.DRY:
        spool.library.kgate_watch_note_memory()
    return Mark(path.value, offset)


def _wait_for_gpus() -> None:
    """A GPU reports a kernel once it has run."""
    torch = sys.modules.get("torch")
    if torch and _session.running() == "cuda" and torch.cuda.is_initialized():
        for device in filter(torch._C._cuda_hasPrimaryContext, range(torch.cuda.device_count())):
            torch.cuda.synchronize(device)


def _ask_core(block: Block) -> dict[str, Any]:
    address = _counter().kgate_count_block(ctypes.byref(block))
    if not address:
        raise MemoryError
    answer: dict[str, Any] = json.loads(ctypes.string_at(address))
    ctypes.CDLL(None).free(ctypes.c_void_p(address))
    if "error" in answer:
        raise Error(answer["error"])
    if "kernels" not in answer["metrics"]:
        raise Error(
            "kgate saw no GPU in this process. `kgate doctor` says why; with no GPU, use "
            'kgate.start("dry")'
        )
    return answer


@contextlib.contextmanager
def counting(name: str, trace: str | None = None, since: Mark | None = None) -> Iterator[Counted]:
    """Guesses count from `since`, if that is given. `trace` is a file to write the block to."""
    global blocks
    _session.require()
    blocks += 1
    counted, first = Counted(), since or mark()
    from_ns = time.monotonic_ns()
    yield counted
    to_ns = time.monotonic_ns()
    _wait_for_gpus()
    last = mark()
    if last.path != first.path:
        raise Error("a block has to end in the process that began it")
    paths = (first.path, name.encode(), os.fsencode(trace) if trace else None)
    counted._answer = _ask_core(
        Block(*paths, first.offset, last.offset, from_ns, to_ns, bool(since))
    )


@contextlib.contextmanager
def count() -> Iterator[Counted]:
    """Counts the GPU work that all threads of this process start during the block."""
    with counting("block") as counted:
        yield counted
    if counted.guesses:
        warnings.warn(
            f"a GPU's counts may differ: {', '.join(counted.guesses)} used a value that the dry "
            'run never computed. kgate.start(values="all") computes more',
            stacklevel=3,
        )
