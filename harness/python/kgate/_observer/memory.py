"""Which bytes of a dry run hold the values that a GPU would have computed.

Device memory is tracked by address, so views and reused blocks need no care. Host memory is written
behind PyTorch's back, so there a whole storage is marked, for as long as it lives.
"""

import bisect
import ctypes
import itertools
import os
import threading
import weakref
from collections.abc import Iterator

import torch

# BLANK bytes mean nothing. ESTIMATED ones let the program go on, but a GPU's may differ.
BLANK, ESTIMATED, KNOWN = range(3)

_MOST_RUNS = 1024

# _states[i] holds from _bounds[i] to _bounds[i + 1]. Neighbours differ.
_bounds = [0]
_states = [BLANK]
_lock = threading.RLock()
os.register_at_fork(
    before=_lock.acquire,
    after_in_parent=_lock.release,
    after_in_child=_lock._at_fork_reinit,  # type: ignore[attr-defined]
)

unknown_on_host: dict[int, weakref.ref[torch.UntypedStorage]] = {}


def _between(start: int, end: int) -> list[int]:
    with _lock:
        return _states[bisect.bisect_right(_bounds, start) - 1 : bisect.bisect_left(_bounds, end)]


def mark(start: int, end: int, state: int) -> None:
    with _lock:
        first, last = bisect.bisect_left(_bounds, start), bisect.bisect_right(_bounds, end)
        if start < end and first > 0:
            edges = ((start, _states[first - 1], state), (end, state, _states[last - 1]))
            _bounds[first:last] = [bound for bound, left, right in edges if left != right]
            _states[first:last] = [right for _, left, right in edges if left != right]


def move(source: int, target: int, size: int, kept: bool) -> None:
    """`kept` says whether the stand-in copied the bytes."""
    with _lock:
        inner = _bounds[
            bisect.bisect_right(_bounds, source) : bisect.bisect_left(_bounds, source + size)
        ]
        edges = [bound - source + target for bound in (source, *inner, source + size)]
        states = _between(source, source + size)
        for (start, end), state in zip(itertools.pairwise(edges), states, strict=True):
            mark(start, end, state if kept else BLANK)


def doubt_all() -> None:
    """After work that may have written anywhere."""
    with _lock:
        for at in reversed(range(1, len(_states))):
            _states[at] = min(_states[at], ESTIMATED)
            if _states[at] == min(_states[at - 1], ESTIMATED):
                del _bounds[at], _states[at]


class Place:
    """Where a device tensor's elements lie. It does not keep the tensor alive."""

    __slots__ = ("conjugate", "dtype", "elements", "end", "negative", "shape", "start", "strides")

    def __init__(self, tensor: torch.Tensor) -> None:
        self.start: int = tensor.data_ptr()
        self.elements: int = tensor.numel()
        self.dtype = tensor.dtype
        self.shape = tensor.shape
        self.strides = tensor.stride()
        self.conjugate = self.dtype.is_complex and tensor.is_conj()
        self.negative = tensor.is_neg()
        extent = self.elements
        if extent and not tensor.is_contiguous():
            extent = 1 + sum((n - 1) * s for n, s in zip(self.shape, self.strides, strict=True))
        self.end: int = self.start + extent * self.dtype.itemsize

    def _runs(self) -> Iterator[tuple[int, int]] | None:
        """The stretches that the elements fill, unless they are too many."""
        size, length, count, steps = self.dtype.itemsize, 1, 1, []
        for stride, n in sorted(zip(self.strides, self.shape, strict=True)):
            if stride == length:
                length *= n
            elif stride and n > 1:
                steps.append(range(0, n * stride, stride))
                count *= n
        if count > _MOST_RUNS:
            return None
        starts = (self.start + sum(offsets) * size for offsets in itertools.product(*steps))
        return ((start, start + length * size) for start in starts)

    def state(self) -> int:
        """BLANK only if all of it is."""
        if not self.elements:
            return KNOWN
        found = _between(self.start, self.end)
        if len(found) > 1 and (runs := self._runs()):
            found = list({state for run in runs for state in _between(*run)})
        return found[0] if len(found) == 1 else ESTIMATED

    def mark(self, state: int) -> None:
        found = _between(self.start, self.end)
        if not self.elements or found == [state]:
            return
        if runs := self._runs():
            for start, end in runs:
                mark(start, end, state)
        else:
            # The bytes between the elements keep their values, but not a better state than these.
            mark(self.start, self.end, KNOWN if min(*found, state) == KNOWN else ESTIMATED)

    def fill_blanks(self) -> None:
        """Zeroes what is BLANK, so that no run reads what an earlier tensor left there."""
        if not self.elements or BLANK not in _between(self.start, self.end):
            return
        for start, end in self._runs() or [(self.start, self.end)]:
            with _lock:
                while start < end:
                    at = bisect.bisect_right(_bounds, start)
                    stop = min(end, _bounds[at]) if at < len(_bounds) else end
                    if _states[at - 1] == BLANK:
                        ctypes.memset(start, 0, stop - start)
                        mark(start, stop, ESTIMATED)
                    start = stop

    def on_cpu(self) -> torch.Tensor:
        """A CPU tensor on the same bytes."""
        if not self.elements:
            return torch.empty(self.shape, dtype=self.dtype)
        buffer = memoryview(_ALL_MEMORY)[self.start - 1 : self.end - 1]
        tensor = torch.frombuffer(buffer, dtype=self.dtype).as_strided(self.shape, self.strides)
        if self.conjugate:
            tensor = tensor.conj()
        return tensor._neg_view() if self.negative else tensor


# One array over the address space: ctypes would make, and keep, a type for each length.
_ALL_MEMORY = (ctypes.c_char * (1 << 62)).from_address(1)


def is_unknown_on_host(tensor: torch.Tensor) -> bool:
    return (
        bool(unknown_on_host)
        and torch._C._has_storage(tensor)
        and tensor.untyped_storage()._cdata in unknown_on_host
    )


def mark_on_host(tensor: torch.Tensor, known: bool) -> None:
    if not torch._C._has_storage(tensor) or not tensor.numel():
        return
    storage = tensor.untyped_storage()
    key = storage._cdata
    if not known:
        unknown_on_host[key] = weakref.ref(storage, lambda _: unknown_on_host.pop(key, None))
    elif tensor.nbytes == storage.nbytes():
        unknown_on_host.pop(key, None)
