"""Observes what reaches the GPU, or reads a tensor, without being an operator."""

import atexit
import ctypes
import functools
import os
import threading
import time
import weakref
from collections.abc import Callable
from time import monotonic_ns
from types import ModuleType
from typing import Any

import torch

from .. import _imports
from . import handovers, lines, memory, reads, spans, spool, steps, values
from .schemas import tensors_in
from .spans import Span
from .wrapping import Function, wrap

_LONGEST_EXIT_S = 2

_graphs: weakref.WeakKeyDictionary[Any, list[Callable[[], None]]] = weakref.WeakKeyDictionary()


def _with_line(call: Function, /, *args: Any, **kwargs: Any) -> Any:
    with Span(None):
        return call(*args, **kwargs)


def _begin_capture(begin: Function, graph: Any, /, *args: Any, **kwargs: Any) -> None:
    begin(graph, *args, **kwargs)
    values.captured = _graphs[graph] = []


def _end_capture(end: Function, graph: Any) -> None:
    values.captured = None
    end(graph)


def _replay(replay: Function, graph: Any) -> None:
    with Span(None):
        replay(graph)
        if spool.DRY:
            with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
                for effect in _graphs.get(graph, [memory.doubt_all]):
                    values.apply(effect)


def _read_whole(read: Function, tensor: torch.Tensor, /, *args: Any, **kwargs: Any) -> Any:
    result = read(tensor, *args, **kwargs)
    with torch._C.DisableTorchFunction():
        if not steps.is_plain(tensor):
            return result
        item = steps.operand(tensor)
        known = steps.state_of(item) == memory.KNOWN
        if not known and not reads.is_pytorchs_own(tensor):
            reads.follow(spans.current_line())
    return result


def _forget_storages(tensors: list[torch.Tensor]) -> None:
    """A kernel gets a pointer, and may write past the view that it came from."""
    for tensor in tensors:
        if tensor.is_cuda:
            storage = tensor.untyped_storage()
            end = storage.data_ptr() + storage.nbytes()
            values.apply(functools.partial(memory.mark, tensor.data_ptr(), end, memory.BLANK))


def _run_triton(run: Function, kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
    with Span(spool.encode(kernel.__name__)) as span:
        result = run(kernel, *args, **kwargs)
        if spool.DRY and span.did_work():
            # A tensor descriptor holds its tensor as `base`.
            given = (getattr(value, "base", value) for value in (*args, *kwargs.values()))
            _forget_storages(tensors_in(given))
    return result


def _run_inductor_kernel(run: Function, tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
    with Span(spool.encode(tuner.fn.__name__)) as span:
        result = run(tuner, *args, **kwargs)
        if spool.DRY and span.did_work():
            # Inductor names the arguments that its own kernels only read.
            names = [*tuner.fn.arg_names, *[""] * len(args)]
            mutated = tuner.inductor_meta.get("mutated_arg_names", ())
            written = [
                value
                for name, value in zip(names, args, strict=False)
                if name in mutated or not name.startswith(("in_ptr", "arg_"))
            ]
            _forget_storages(tensors_in(written))
    return result


def _as_operator(name: bytes, call: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Unlike a Span, this does not answer for the work inside it."""
    line, start_ns = spans.current_line(), monotonic_ns()
    try:
        return call(*args, **kwargs)
    finally:
        end_ns = monotonic_ns()
        if line is not None:
            spool.emit(spool.FRAME, 0, lines.frame_name(line), None, start_ns, end_ns)
        spool.emit(spool.OPERATOR, 0, name, None, start_ns, end_ns)


def _compile(compile_frame: Function, /, *args: Any, **kwargs: Any) -> Any:
    thread = spans.local.thread
    thread.compiling += 1
    try:
        name = b"_compile.compile_inner (dynamo_timed)"
        return _as_operator(name, compile_frame, *args, **kwargs)
    finally:
        thread.compiling -= 1


def _install_global(install: Function, graph: Any, name: str, value: Any) -> Any:
    if name.startswith("__compiled_fn"):
        number = torch._guards.CompileContext.current_compile_id()
        region = spool.encode(f"Torch-Compiled Region: {number}")
        value = functools.wraps(value)(functools.partial(_as_operator, region, value))
    return install(graph, name, value)


def _join(join: Function, thread: threading.Thread, /, *args: Any, **kwargs: Any) -> None:
    """A thread returns its cuBLAS handle after Python has seen it end. If the next thread wins that
    race, it allocates another workspace, and two runs count differently."""
    join(thread, *args, **kwargs)
    # The first thread stays listed for as long as the process lives.
    if not thread.is_alive() and thread.native_id != os.getpid():
        deadline = time.monotonic() + _LONGEST_EXIT_S
        while os.path.exists(f"/proc/self/task/{thread.native_id}") and time.monotonic() < deadline:
            time.sleep(0.0005)


def _on_stray_work(is_download: int) -> None:
    """The stand-in saw work outside every operator, as from an extension's own launch."""
    line = spans.current_line()
    if is_download:
        reads.note_read()
        reads.note_guess(line)
    else:
        values.apply(memory.doubt_all)
        name = lines.frame_name(line) if line else b""
        spans.local.thread.watch.frame = name if len(name) < spans.Watch.frame.size else b""


_STRAY_HANDLER = ctypes.CFUNCTYPE(None, ctypes.c_int)(_on_stray_work)


def _wrap_later(module: str, owner: str | None, name: str, around: Function) -> None:
    def wrap_in(imported: ModuleType) -> None:
        wrap(getattr(imported, owner) if owner else imported, name, around)

    _imports.after(module, wrap_in)


def install() -> None:
    wrap(torch._C, "_cuda_synchronize", _with_line)
    wrap(torch.cuda.Stream, "synchronize", _with_line)
    wrap(torch.cuda.Event, "synchronize", _with_line)
    wrap(torch.cuda.CUDAGraph, "replay", _replay)
    _wrap_later("triton.runtime.jit", "JITFunction", "run", _run_triton)
    heuristics = "torch._inductor.runtime.triton_heuristics"
    _wrap_later(heuristics, "CachingAutotuner", "run", _run_inductor_kernel)
    _wrap_later("torch._dynamo.convert_frame", None, "_compile", _compile)
    graphs = "torch._dynamo.output_graph"
    _wrap_later(graphs, "OutputGraph", "install_global_unsafe", _install_global)
    if spool.DRY:
        wrap(torch.cuda.CUDAGraph, "capture_begin", _begin_capture)
        wrap(torch.cuda.CUDAGraph, "capture_end", _end_capture)
        wrap(torch.Tensor, "tolist", _read_whole)
        wrap(torch.Tensor, "numpy", _read_whole)
        wrap(threading.Thread, "join", _join)
        handovers.install()
        spool.library.kgate_watch_start(_STRAY_HANDLER)
        atexit.register(spool.library.kgate_watch_start, None)
