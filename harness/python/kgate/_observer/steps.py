"""What one operator does to a dry run's values: it is computed on the CPU, or left unknown."""

import contextlib
import ctypes
import itertools
import os
from collections.abc import Iterator
from typing import Any, TypeAlias

import torch

from . import memory, spans
from .memory import BLANK, ESTIMATED, KNOWN, Place
from .schemas import Operator, tensors_in

MOST_ELEMENTS = {"none": 0, "all": 1 << 62}.get(os.environ.get("KGATE_VALUES", ""), 65536)
_COMPUTES_ALL = MOST_ELEMENTS > 65536
# A few elements of a huge tensor may each lie on a page of their own.
_MOST_BYTES_SPANNED = MOST_ELEMENTS * 64
# From blank inputs, only what may steer a program is worth an estimate: integers, and scalars.
_MOST_FLOATS_ESTIMATED = 64

_CPU = torch.device("cpu")
_NO_AUTOCAST = torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastCPU)
_replays = itertools.count()

Operand: TypeAlias = Place | torch.Tensor  # on the device, or on the host


def operand(tensor: torch.Tensor) -> Operand:
    return Place(tensor) if tensor.is_cuda else tensor


def is_plain(tensor: torch.Tensor) -> bool:
    """Whether it has bytes of its own. A subclass only holds other tensors."""
    return (
        not torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python)
        and torch._C._has_storage(tensor)
        and not torch._is_functional_tensor(tensor)
        and not tensor.is_nested
    )


def state_of(item: Operand) -> int:
    if isinstance(item, Place):
        return item.state()
    return ESTIMATED if memory.is_unknown_on_host(item) else KNOWN


def is_small(item: Operand) -> bool:
    if isinstance(item, Place):
        return item.elements <= MOST_ELEMENTS and item.end - item.start <= _MOST_BYTES_SPANNED
    return bool(item.numel() <= MOST_ELEMENTS)


def mark(item: Operand, state: int) -> None:
    if isinstance(item, Place):
        item.mark(state)
    else:
        memory.mark_on_host(item, state == KNOWN)


def for_cpu(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        value = operand(value)
    if isinstance(value, Place):
        return value.on_cpu()
    if isinstance(value, list):
        return [for_cpu(item) for item in value]
    if isinstance(value, torch.device):
        return _CPU
    return None if isinstance(value, torch.Generator) else value


def _frozen(value: Any) -> Any:
    if isinstance(value, list):
        return [_frozen(item) for item in value]
    if isinstance(value, torch.Tensor):
        # A graph holds a host scalar by value.
        return operand(value) if value.is_cuda or value.is_pinned() else value.clone()
    return value


@contextlib.contextmanager
def computing() -> Iterator[None]:
    """The operators inside are not the program's."""
    thread = spans.local.thread
    before, thread.computing = thread.computing, True
    try:
        with torch._C._AutoDispatchBelowAutograd(), torch._C._ExcludeDispatchKeyGuard(_NO_AUTOCAST):
            yield
    finally:
        thread.computing = before


@contextlib.contextmanager
def _drawing(seed: int) -> Iterator[None]:
    """The program's own CPU draws stay as they would be beside a GPU."""
    generator = torch.default_generator
    before = generator.get_state()
    generator.manual_seed(seed % (1 << 63))
    try:
        yield
    finally:
        generator.set_state(before)


class Step:
    """Made before the operator runs, and finished after it or, in a graph, after each replay."""

    __slots__ = ("in_graph", "named", "operator", "reads", "results", "saved", "states", "writes")

    def __init__(self, operator: Operator, named: dict[str, Any]) -> None:
        self.operator = operator
        self.named = named
        self.reads = [operand(tensor) for tensor in operator.reads(named)]
        self.writes: list[Operand] = []
        self.results: list[Operand | None] = []
        self.states: list[int] = []
        self.saved: list[tuple[int, bytes]] = []
        self.in_graph = False

    def look(self) -> None:
        self.states = [state_of(item) for item in self.reads]

    def state(self) -> int:
        return min(self.states, default=KNOWN)

    def save_inputs(self) -> None:
        """The stand-in's copies, and operators inside this one, may overwrite its inputs."""
        if self.operator.written and self.operator.is_computable:
            written = {tensor.data_ptr() for tensor in self.operator.writes(self.named)}
            for item, state in zip(self.reads, self.states, strict=True):
                if state and isinstance(item, Place) and item.start in written and is_small(item):
                    item.fill_blanks()
                    self.saved.append(
                        (item.start, ctypes.string_at(item.start, item.end - item.start))
                    )

    def note_outputs(self, returned: Any) -> None:
        written = self.operator.writes(self.named)
        self.writes = [operand(tensor) for tensor in written]
        for value in returned if isinstance(returned, tuple) else (returned,):
            for item in value if isinstance(value, list) else (value,):
                fresh = isinstance(item, torch.Tensor) and not any(item is t for t in written)
                if fresh and (item.layout != torch.strided or item.is_nested):
                    fresh = False
                    memory.doubt_all()  # the addresses of its parts are not at hand
                self.results.append(operand(item) if fresh else None)

    def keep_for_graph(self) -> None:
        with computing():
            self.named = {name: _frozen(value) for name, value in self.named.items()}
        self.in_graph = True

    def replay(self) -> None:
        self.look()
        self.finish()

    def outputs(self) -> list[Operand]:
        return self.writes + [item for item in self.results if item is not None]

    def forget(self) -> None:
        for item in self.outputs():
            # The stand-in's collectives carry small messages, but maybe of unknown values.
            mark(item, ESTIMATED if self.operator.is_collective and is_small(item) else BLANK)

    def finish(self) -> bool:
        """False if the CPU cannot compute this operator. It may still know the one around it."""
        outputs = self.outputs()
        if not self._is_wanted(outputs):
            self.forget()
            return self.operator.is_computable
        state = max(self.state(), ESTIMATED)
        if not _COMPUTES_ALL and self.operator.is_random(self.named):
            state = ESTIMATED
        try:
            if self.operator.is_computable:
                with computing():
                    return self._store(self._compute(), state)
        except (RuntimeError, IndexError, TypeError, ValueError):
            pass  # the CPU lacks this type or option, or rejects an estimate
        self.forget()
        return False

    def _is_wanted(self, outputs: list[Operand]) -> bool:
        if BLANK in self.states and all(
            isinstance(item, Place)
            and item.dtype.is_floating_point
            and item.elements > _MOST_FLOATS_ESTIMATED
            for item in outputs
        ):
            return False
        return MOST_ELEMENTS > 0 and all(map(is_small, self.reads + outputs))

    def _seed(self) -> int:
        """Follows the device's generator, so that seeding it again repeats the draws."""
        if self.in_graph:
            return next(_replays)
        device = torch.cuda.current_device()
        generator = self.named.get("generator") or torch.cuda.default_generators[device]
        return int(generator.initial_seed() * 1_000_003 + generator.get_offset())

    def _compute(self) -> Any:
        for start, content in self.saved:
            ctypes.memmove(start, content, len(content))
        for item, state in zip(self.reads, self.states, strict=True):
            if isinstance(item, Place) and state != KNOWN:
                item.fill_blanks()
        named = {name: for_cpu(value) for name, value in self.named.items()}
        compute = self.operator.substitute
        with _drawing(self._seed()) if self.operator.is_seeded else contextlib.nullcontext():
            if compute is None:
                return self.operator.overload._op(**named)
            results = compute(named)
        for item in self.writes if "out" in self.operator.written else ():
            for_cpu(item).copy_(results[0])
        return results

    def _store(self, returned: Any, state: int) -> bool:
        values: list[Any] = []
        for value in returned if isinstance(returned, tuple) else (returned,):
            values += value if isinstance(value, list) else [value]
        whole = True
        for item in self.writes:
            mark(item, state)
        for item, value in itertools.zip_longest(self.results, values):
            if not isinstance(item, Place):
                if item is not None:
                    mark(item, BLANK)
            elif tensors_in([value]) and value.shape == item.shape:
                item.on_cpu().copy_(value)
                item.mark(state)
            else:
                item.mark(BLANK)
                whole = whole and (not item.elements or not self.operator.reads_values)
        return whole
