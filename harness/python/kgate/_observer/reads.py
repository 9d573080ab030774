"""Reports the reads of values that were never computed, and the guesses among them."""

import logging
import os
import sys
from time import monotonic_ns
from types import CodeType, FrameType

import torch

from . import lines, spans, spool, syntax, uses
from .lines import Line

_TORCH = os.path.dirname(torch.__file__) + os.sep
_OBSERVER = os.path.dirname(__file__) + os.sep
# These only hand a call on.
_RELAYS = ("__torch_function__", "__torch_dispatch__", "handle_torch_function")
_FORMATTERS = (logging.__file__, _TORCH + "_tensor_str.py")
_SETTING_UP = tuple(
    _TORCH + name
    for name in (
        "distributed/distributed_c10d.py",
        "distributed/utils.py",
        "nn/parallel/distributed.py",
        "nn/modules/rnn.py",
    )
)

# Past this many, the line of the read stands for them all.
_MOST_USES_NAMED = 4

noted = 0
# Each guess's place and code, with when it was last made.
guessed: dict[tuple[str, str], int] = {}
# For a use that has no line of its own.
_last_read: Line | None = None
_uses: dict[tuple[tuple[str, int, int], ...], list[syntax.Use]] = {}
_computing_calls: set[tuple[CodeType, int]] = set()


def _program_frames() -> list[FrameType]:
    return [
        frame
        for frame in lines.stack(sys._getframe())
        if not frame.f_code.co_filename.startswith((_OBSERVER, _TORCH + "_ops.py"))
        and frame.f_code.co_name not in _RELAYS
    ]


def _is_formatting(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file in _FORMATTERS or (file.startswith(_TORCH) and frame.f_code.co_name == "__format__")


def is_pytorchs_own(tensor: torch.Tensor) -> bool:
    """Integers that decide nothing, or are right: the seed of cuDNN's dropout, and the sizes by
    which torch.distributed sets itself up, which the stand-in really exchanges."""
    if tensor.is_floating_point():
        return False
    frames = _program_frames()
    return bool(frames) and frames[0].f_code.co_filename in _SETTING_UP


def note_read() -> None:
    global noted, _last_read
    noted += 1
    _last_read = lines.innermost(sys._getframe())
    now = monotonic_ns()
    spool.emit(spool.READ, 0, b"read", None, now, now)


def note_guess(line: Line | syntax.Use | None) -> None:
    if not any(map(_is_formatting, _program_frames())):
        _guess_at(line or _last_read)


def _guess_at(line: Line | syntax.Use | None) -> None:
    source = f"{lines.shown(line.file)}:{line.number}" if line else "outside Python"
    write_guess(source, syntax.text_of_line(line.file, line.number) if line else "")


def write_guess(source: str, code: str) -> None:
    now = guessed[source, code] = monotonic_ns()
    spool.emit(spool.GUESS, 0, spool.encode(source), spool.encode(code), now, now)


def _users_call() -> tuple[CodeType, int] | None:
    for frame in lines.stack(sys._getframe()):
        if lines.owner(frame.f_code.co_filename) == lines.USER:
            return frame.f_code, frame.f_lasti
    return None


def note_computing() -> None:
    """The call that the user's code is in runs a layer of a model."""
    if call := _users_call():
        _computing_calls.add(call)


def _doubtful_uses(frames: list[FrameType]) -> list[syntax.Use]:
    formatting = [at for at, frame in enumerate(frames) if _is_formatting(frame)]
    if not formatting:
        return uses.of_value(frames, _users_call() in _computing_calls)
    # Text that `logging` makes goes only to the log.
    outer = [f for f in frames[formatting[-1] :] if not f.f_code.co_filename.startswith(_TORCH)]
    is_users = outer and lines.owner(outer[0].f_code.co_filename) == lines.USER
    return uses.of_text(outer) if is_users else []


def follow(line: Line | None) -> None:
    """The value is on its way to the Python code that is running."""
    frames = _program_frames()
    if not frames:
        note_guess(line)
        return
    key = tuple((f.f_code.co_filename, f.f_code.co_firstlineno, f.f_lasti) for f in frames)
    if key not in _uses:
        _uses[key] = _doubtful_uses(frames)
    # A use in a library is put down to the user's line that called it.
    found = dict.fromkeys(u if lines.owner(u.file) == lines.USER else line for u in _uses[key])
    for use in found if len(found) <= _MOST_USES_NAMED else [line]:
        _guess_at(use)


def follow_on_host(is_scalar: bool) -> None:
    line = spans.current_line()
    if is_scalar:
        follow(line)
    else:
        note_guess(line)
