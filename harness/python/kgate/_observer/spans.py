"""An operator, or a call that stands for one, while it runs."""

import bisect
import ctypes
import sys
import threading
from time import monotonic_ns

import torch

from . import lines, spool
from .lines import Line

_next_node_number = torch.autograd._get_sequence_nr
_MOST_FORWARD_LINES = 1 << 18


class Watch(ctypes.Structure):
    """What the stand-in shares with one thread: `thread_watch` in dry/core/observer_watch.c."""

    _fields_ = (
        ("work", ctypes.c_int64),
        ("downloads", ctypes.c_int64),
        ("answer", ctypes.c_int64),
        ("answering", ctypes.c_int32),
        ("inside", ctypes.c_int32),
        ("frame", ctypes.c_char * 1024),
    )


class Thread:
    __slots__ = ("compiling", "computing", "span", "watch")

    def __init__(self) -> None:
        self.span: Span | None = None
        self.compiling = 0
        self.computing = False  # the operators that now run are the observer's own
        self.watch = Watch()
        if spool.DRY:
            spool.library.kgate_watch_thread.restype = ctypes.c_void_p
            self.watch = Watch.from_address(spool.library.kgate_watch_thread())


class _Local(threading.local):
    def __init__(self) -> None:
        self.thread = Thread()


local = _Local()


class _Backward:
    """The backward pass runs on a thread with no Python frames. Autograd numbers its nodes as the
    forward pass makes them, so a node's number leads back to the forward line."""

    def __init__(self) -> None:
        self.next_numbers: list[int] = []
        self.lines: list[Line] = []
        self.task = -1
        self.caller: Line | None = None

    def note_forward(self, line: Line) -> None:
        numbers, number = self.next_numbers, _next_node_number()
        if not numbers or number > numbers[-1]:
            if len(numbers) == _MOST_FORWARD_LINES:
                del numbers[: len(numbers) // 2], self.lines[: len(self.lines) // 2]
            self.lines.append(line)
            numbers.append(number)

    def line(self) -> Line | None:
        node = torch._C._current_autograd_node()
        if node is not None:
            at = bisect.bisect_right(self.next_numbers, node._sequence_nr())
            if at < len(self.lines):
                return self.lines[at]
        task = torch._C._current_graph_task_id()
        if task >= 0 and task != self.task:
            self.task, self.caller = task, self._find_caller()
        return self.caller if task >= 0 else None

    @staticmethod
    def _find_caller() -> Line | None:
        for frame in sys._current_frames().values():
            if frame.f_code.co_name == "_engine_run_backward":
                return lines.innermost(frame)
        return None


_backward = _Backward()


def current_line() -> Line | None:
    line = lines.innermost(sys._getframe(1))
    if line is None:
        return _backward.line()
    _backward.note_forward(line)
    return line


class Span:
    """Writes the operator's event and, where it differs from the one around it, its line's."""

    __slots__ = (
        "detail",
        "downloads",
        "failed",
        "first_counts",
        "line",
        "name",
        "outer",
        "reads_for_inner",
        "start_ns",
        "thread",
        "untrusted",
        "work",
    )

    def __init__(self, name: bytes | None, detail: bytes | None = None) -> None:
        self.name = name
        self.detail = detail
        self.failed = False  # an operator inside could not be computed on the CPU

    def __enter__(self) -> "Span":
        thread = self.thread = local.thread
        outer: Span | None = thread.span
        watch = thread.watch
        self.outer = outer
        self.line = current_line()
        # A kernel of the outer operator may have written this one's inputs, unseen.
        self.untrusted: bool = outer is not None and (outer.untrusted or outer.work != watch.work)
        self.reads_for_inner: bool = outer is not None and outer.reads_for_inner
        # Each inner span moves these on by its own, so what is left over is this span's.
        self.work: int = watch.work
        self.downloads: int = watch.downloads
        self.first_counts = (self.work, self.downloads)
        thread.span = self
        watch.inside = 1
        self.start_ns = monotonic_ns()
        return self

    def __exit__(self, *_: object) -> None:
        end_ns = monotonic_ns()
        outer, watch = self.outer, self.thread.watch
        self.thread.span = outer
        if outer is None:
            watch.inside = 0
        else:
            outer.failed |= self.failed
            outer.work += watch.work - self.first_counts[0]
            outer.downloads += watch.downloads - self.first_counts[1]
        if self.line is not None and (outer is None or outer.line != self.line):
            spool.emit(spool.FRAME, 0, lines.frame_name(self.line), None, self.start_ns, end_ns)
        if self.name is not None:
            spool.emit(spool.OPERATOR, 0, self.name, self.detail, self.start_ns, end_ns)

    def did_work(self) -> bool:
        return bool(self.thread.watch.work != self.work)

    def downloaded(self) -> bool:
        return bool(self.thread.watch.downloads != self.downloads)
