"""Makes each `record_function` a range."""

import atexit
import functools
from collections.abc import Callable
from time import monotonic_ns
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet

from . import operators, spans, spool

_open: dict[int, tuple[bytes, int]] = {}


def _is_wanted(name: str) -> bool:
    # The compiler's own ranges come and go with its caches. emit_nvtx() sends ranges by itself.
    return not (
        spans.local.thread.compiling
        or name.endswith("(dynamo_timed)")
        or torch._C._autograd._profiler_type() == torch._C._profiler.ActiveProfilerType.NVTX
    )


def _enter(redispatch: Callable[..., Any], keys: DispatchKeySet, name: str, *rest: Any) -> Any:
    handle = redispatch(keys.remove(DispatchKey.BackendSelect), name, *rest)
    if _is_wanted(name):
        _open[hash(handle)] = (spool.encode(name), monotonic_ns())
    return handle


def _close(key: int) -> None:
    if begun := _open.pop(key, None):
        spool.emit(spool.RANGE, 0, begun[0], None, begun[1], monotonic_ns())


def _exit(redispatch: Callable[..., Any], keys: DispatchKeySet, handle: Any) -> None:
    _close(hash(handle))
    redispatch(keys.remove(DispatchKey.BackendSelect), handle)


def _close_all() -> None:
    for key in reversed(list(_open)):
        _close(key)


def install() -> None:
    for name, overload, kernel in (
        ("profiler::_record_function_enter_new", "", _enter),
        ("profiler::_record_function_exit", "_RecordFunction", _exit),
    ):
        redispatch = torch._C._dispatch_find_schema_or_throw(name, overload).redispatch_boxed
        operators.intercept(f"{name}.{overload}".rstrip("."), functools.partial(kernel, redispatch))
    atexit.register(_close_all)
