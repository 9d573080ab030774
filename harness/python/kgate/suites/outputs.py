"""A variant's outputs as named, dense arrays on the host, in the types that kgate compares."""

from __future__ import annotations

import array
import ctypes
import dataclasses
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

KNOWN_TYPES = ("float32", "bfloat16", "float16", "float64", "int32", "int64", "uint8")


class Output(NamedTuple):
    name: str
    dtype: str
    shape: list[int]
    content: bytes


def known_type(name: str) -> str:
    if name in KNOWN_TYPES:
        return name
    return "float32" if "float" in name else "int64"


def from_tensor(name: str, tensor: Any) -> Output:
    torch = sys.modules["torch"]
    tensor = tensor.detach().cpu().to_dense().resolve_conj().resolve_neg()
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor)
    dtype = known_type(str(tensor.dtype).removeprefix("torch."))
    tensor = tensor.to(getattr(torch, dtype)).contiguous()
    room = ctypes.c_char * (tensor.numel() * tensor.element_size())
    return Output(name, dtype, list(tensor.shape), bytes(room.from_address(tensor.data_ptr())))


def from_array(name: str, value: Any) -> Output:
    numpy = sys.modules["numpy"]
    dense = numpy.asarray(value)
    if dense.dtype.kind == "c":
        dense = numpy.stack([dense.real, dense.imag], axis=-1)
    dtype = known_type(dense.dtype.name)
    return Output(name, dtype, list(dense.shape), dense.astype(dtype).tobytes())


def from_numbers(name: str, numbers: Sequence[float], shape: list[int]) -> Output:
    """A Python float seldom holds more than the FP32 value that `.item()` gave it."""
    if all(isinstance(number, int) for number in numbers):
        return Output(name, "int64", shape, array.array("q", map(int, numbers)).tobytes())
    return Output(name, "float32", shape, array.array("f", numbers).tobytes())


def flatten(value: object, name: str = "") -> Iterator[Output]:
    """A part is named by the keys and indices that lead to it, joined by dots."""
    whole = name or "output"
    if dataclasses.is_dataclass(value) and not isinstance(value, Mapping):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
        yield from_tensor(whole, value)
    elif isinstance(value, Mapping):
        for key, part in value.items():
            yield from flatten(part, f"{name}.{key}" if name else str(key))
    elif isinstance(value, list | tuple):
        if value and all(type(part) in (int, float) for part in value):
            yield from_numbers(whole, value, [len(value)])
        else:
            for index, part in enumerate(value):
                yield from flatten(part, f"{whole}.{index}")
    elif isinstance(value, int | float):
        yield from_numbers(whole, [value], [])
    elif isinstance(value, str | bytes):
        content = value.encode() if isinstance(value, str) else value
        yield Output(whole, "uint8", [len(content)], content)
    elif "numpy" in sys.modules and hasattr(value, "__array__"):
        yield from_array(whole, value)
    elif value is not None:
        raise TypeError(
            f"{whole} is a {type(value).__name__}, which cannot be compared; "
            "return its tensors, arrays or numbers"
        )
