"""Sees each operator on its way to its kernel.

The observer is the operator's kernel for BackendSelect, a dispatch key that every call on every
thread has. It lies below autograd, autocast and dispatch modes, and no part of PyTorch asks whether
something is there. A TorchDispatchMode, by contrast, turns torch.compile off and sends many
operators down their slow path.
"""

import ctypes
import functools
import os
from collections.abc import Callable
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet

from . import memory, reads, spans, spool, steps, values
from .schemas import Operator, tensors_in
from .spans import Span

_ON_HOST, _ON_DEVICE, _ODD_LAYOUT, _NO_DATA = range(4)
# These change sizes and strides, not values.
_RESHAPING = {"resize_", "resize_as_", "set_", "as_strided_", "detach_", "squeeze_", "t_"}
_RESHAPING |= {"transpose_", "unsqueeze_", "_unsafe_view", "record_stream", "is_pinned"}
# PyTorch's own helpers, which only call other operators or never meet a GPU.
_LEFT_ALONE = {"prims", "inductor", "profiler", "quantized", "_quantized", "onednn", "mkldnn"}
# These put a number on the device, as a tensor that PyTorch then refuses to hand to Python.
_OPAQUE = tuple(f"aten::{name}.Scalar" for name in ("pow", "isin", "searchsorted", "bucketize"))
# These loop over hundreds of thousands of small operators.
_OPAQUE += ("aten::slow_conv", "aten::_slow_conv")

_libraries: dict[str, Any] = {}
_seen: set[str] = set()
_routes: dict[int, tuple[DispatchKeySet, int]] = {}
_operator = functools.cache(Operator)
_set_eval_frame = torch._C._dynamo.eval_frame.set_eval_frame

# A number that an operator took as a tensor reaches Python as a number. Only this C++ guard lets it
# become the same kind of tensor again, and so promote types in the same way.
_torch_python = ctypes.PyDLL(
    os.path.join(os.path.dirname(torch.__file__), "lib/libtorch_python.so")
)
_allow_numbers = _torch_python["_ZN5torch3jit29ToIValueAllowNumbersAsTensorsC1Eb"]
_end_allowing_numbers = _torch_python["_ZN5torch3jit29ToIValueAllowNumbersAsTensorsD1Ev"]
_Guard = ctypes.c_char * 8


def _route(keys: DispatchKeySet) -> tuple[DispatchKeySet, int]:
    below = keys & torch._C._dispatch_keyset_full_after(DispatchKey.BackendSelect)
    name = below.remove(DispatchKey.PythonDispatcher).highestPriorityTypeId().name
    # While it compiles, PyTorch looks for each kernel in Python first.
    if keys.has(DispatchKey.PythonDispatcher):
        below = below.add(DispatchKey.PythonDispatcher)
    kind = {"CPU": _ON_HOST, "CUDA": _ON_DEVICE}.get(
        name, _ODD_LAYOUT if "CUDA" in name else _NO_DATA
    )
    return _routes.setdefault(keys.raw_repr(), (below, kind))


def _with_numbers(call: Callable[[], Any]) -> Any:
    guard = _Guard()
    _allow_numbers(guard, True)
    try:
        return call()
    finally:
        _end_allowing_numbers(guard)


def _without_holes(call: Callable[[], Any]) -> Any:
    """Python cannot hand back a list with undefined tensors in it, so they become empty."""
    returned = call()
    for value in returned if isinstance(returned, tuple) else (returned,):
        if isinstance(value, list):
            value[:] = [torch.empty(0, device="cpu") if item is None else item for item in value]
    return returned


def _outside(guard: Any, call: Callable[[], Any]) -> Any:
    guard.__exit__(None, None, None)
    try:
        return call()
    finally:
        guard.__enter__()


def _unobserved_inside(call: Callable[[], Any]) -> Any:
    """Without BackendSelect, only the thread's keys can send a new tensor to the device."""
    included = torch._C._dispatch_tls_local_include_set().add(DispatchKey.CUDA)
    excluded = torch._C._dispatch_tls_local_exclude_set().add(DispatchKey.BackendSelect)
    with torch._C._ForceDispatchKeyGuard(included, excluded):
        return call()


def _observe(operator: Operator, kind: int, args: Any, kwargs: Any, call: Callable[[], Any]) -> Any:
    if kind == _ON_HOST:
        return values.run_on_host(operator, operator.named(args, kwargs), call)
    if kind == _ODD_LAYOUT:
        with Span(operator.name) as span:
            returned = call()
            if spool.DRY and span.did_work():
                values.apply(memory.doubt_all)
            if spool.DRY and span.downloaded():
                reads.note_read()
                reads.note_guess(span.line)
            return returned
    shapes = str([list(tensor.shape) for tensor in tensors_in(args)[:8]])
    with Span(operator.name, shapes.encode()) as span:
        if spool.DRY:
            return values.run_on_device(operator, span, operator.named(args, kwargs), call)
        return call()


def _kernel(name: str, keys: DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
    compiler = _set_eval_frame(None)
    try:
        operator = _operator(name)
        below, kind = _routes.get(keys.raw_repr()) or _route(keys)
        call = functools.partial(operator.redispatch, below, *args, **kwargs)
        for at in operator.tensor_positions:
            if at < len(args) and isinstance(args[at], (int, float, complex)):
                call = functools.partial(_with_numbers, call)
                break
        if operator.returns_lists:
            call = functools.partial(_without_holes, call)
        if kind == _ON_DEVICE and name.startswith(_OPAQUE):
            call = functools.partial(_unobserved_inside, call)
        unobserved = kind == _NO_DATA or (kind == _ON_HOST and not memory.unknown_on_host)
        if unobserved or spans.local.thread.computing:
            return call()
        # The program's tensor subclasses and modes must not see the observer look at a tensor.
        hiding = torch._C.DisableTorchFunction()
        if operator.library != "aten":
            call = functools.partial(_outside, hiding, call)
        with hiding:
            return _observe(operator, kind, args, kwargs, call)
    finally:
        _set_eval_frame(compiler)


def _split_at(_: DispatchKeySet, tensor: Any, points: Any, *rest: Any) -> Any:
    """A composite that reads a host tensor's memory with no operator."""
    if memory.is_unknown_on_host(points):
        reads.note_guess(spans.current_line())
    split = torch.ops.aten.tensor_split.tensor_indices_or_sections
    return split._op_dk(DispatchKey.CompositeImplicitAutograd, tensor, points, *rest)


def _resize(name: str, keys: DispatchKeySet, tensor: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A storage that grows moves, and its values with it."""
    below, kind = _routes.get(keys.raw_repr()) or _route(keys)
    call = functools.partial(_operator(name).redispatch, below, tensor, *args, **kwargs)
    if kind != _ON_DEVICE:
        return call()
    with torch._C.DisableTorchFunction():
        storage = tensor.untyped_storage()
    start, size = storage.data_ptr(), storage.nbytes()
    if not size:
        return call()
    with Span(_operator(name).name) as span:
        returned = call()
        if spool.DRY and span.did_work():
            kept = size <= steps.MOST_ELEMENTS * 16
            values.apply(functools.partial(memory.move, start, storage.data_ptr(), size, kept))
    return returned


def intercept(
    name: str, kernel: Callable[..., Any], key: DispatchKey = DispatchKey.BackendSelect
) -> None:
    """`kernel` gets the dispatch keys, then the operator's arguments."""
    library = name.partition("::")[0]
    if library not in _libraries:
        _libraries[library] = torch._C._dispatch_library("IMPL", library, "")
        # Operators still run while Python shuts down.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(_libraries[library]))
    _libraries[library].impl(name, key, kernel, True)


def _is_view(schema: torch.FunctionSchema) -> bool:
    return any(r.alias_info and not r.alias_info.is_write for r in schema.returns)


def _consider(schema: torch.FunctionSchema) -> None:
    name = f"{schema.name}.{schema.overload_name}" if schema.overload_name else schema.name
    library, _, short_name = schema.name.partition("::")
    if name in _seen or library in _LEFT_ALONE or not torch._C._dispatch_has_kernel(name):
        return
    _seen.add(name)
    has = functools.partial(torch._C._dispatch_has_kernel_for_dispatch_key, name)
    # A factory has a kernel here already, and it fills its result through other operators.
    if has("BackendSelect") or (has("CompositeImplicitAutograd") and not has("CUDA")):
        return
    if not _is_view(schema) and not (library == "aten" and short_name in _RESHAPING):
        intercept(name, functools.partial(_kernel, name))


def install() -> None:
    for schema in torch._C._jit_get_all_schemas():
        _consider(schema)
    for name in ("aten::resize_", "aten::resize_as_"):
        intercept(name, functools.partial(_resize, name))
    for key in (DispatchKey.AutogradCUDA, DispatchKey.BackendSelect) if spool.DRY else ():
        intercept("aten::tensor_split.tensor_indices_or_sections", _split_at, key)

    # Other libraries define operators at any time. Python looks one up before it calls it.
    look_up = torch._ops.OpOverloadPacket.__init__

    def look_up_and_consider(packet: Any, name: str, *args: Any, **kwargs: Any) -> None:
        look_up(packet, name, *args, **kwargs)
        if not name.startswith("aten::"):
            for schema in torch._C._jit_get_schemas_for_operator(name):
                _consider(schema)

    torch._ops.OpOverloadPacket.__init__ = look_up_and_consider
