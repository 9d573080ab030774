"""Which line of the user's code is running."""

import functools
import glob
import os
import sys
import sysconfig
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

from .. import _observer

# Whose code a file is. With none of the user's on the stack, a library's line is the next best.
PLUMBING, LIBRARY, USER = range(3)

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
_STANDARD = os.path.dirname(os.__file__) + os.sep
_SCRIPTS = sysconfig.get_path("scripts") + os.sep
_PLUMBING_PACKAGES = ("torch", "triton", "_pytest", "pytest", "pluggy", "xdist", "execnet")


class Line(NamedTuple):
    file: str
    number: int
    function: str


def _is_generated(file: str) -> bool:
    cache = os.environ.get("TORCHINDUCTOR_CACHE_DIR")
    return "/torchinductor_" in file or bool(cache and file.startswith(cache + os.sep))


@functools.cache
def _is_pip_target(folder: str) -> bool:
    """`pip install --target` leaves no other sign."""
    is_own = os.path.abspath(folder) == _observer.home
    return not is_own and bool(glob.glob("*.dist-info/RECORD", root_dir=folder))


def _as_installed(file: str) -> str:
    """The path of an installed package's file, from that package on. Empty for any other."""
    for marker in ("/site-packages/", "/dist-packages/"):
        if marker in file:
            return file.rpartition(marker)[2]
    for folder in sys.path:
        if folder and file.startswith(f"{folder}{os.sep}") and _is_pip_target(folder):
            return file[len(folder) + 1 :]
    return ""


@functools.cache
def owner(file: str) -> int:
    if file.startswith("<"):
        return USER if file.startswith(("<string>", "<stdin>", "<ipython", "<python")) else PLUMBING
    if file.startswith(_PACKAGE):
        return USER if file.startswith(_PACKAGE + "suites") else PLUMBING
    if installed := _as_installed(file):
        return PLUMBING if installed.partition(os.sep)[0] in _PLUMBING_PACKAGES else LIBRARY
    torch = getattr(sys.modules.get("torch"), "__path__", ())
    folders = (_STANDARD, _SCRIPTS, *(folder + os.sep for folder in torch))
    return PLUMBING if file.startswith(folders) or _is_generated(file) else USER


@functools.cache
def shown(file: str) -> str:
    """A path that is the same in every checkout, where there is one."""
    if file.startswith("<"):
        return file
    if owner(file) == LIBRARY:
        return _as_installed(file)
    inside = _observer.home.rstrip(os.sep) + os.sep
    whole = os.path.normpath(os.path.join(_observer.home, file))
    for path in (whole, os.path.realpath(whole)):
        if path.startswith(inside):
            return path[len(inside) :]
    return whole


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _line_of(frame: FrameType) -> Line:
    code = frame.f_code
    return Line(code.co_filename, frame.f_lineno or code.co_firstlineno, code.co_name)


def innermost(frame: FrameType | None) -> Line | None:
    library = None
    while frame is not None:
        whose = owner(frame.f_code.co_filename)
        if whose == USER:
            return _line_of(frame)
        if whose == LIBRARY and library is None:
            library = frame
        frame = frame.f_back
    return None if library is None else _line_of(library)


@functools.cache
def frame_name(line: Line) -> bytes:
    """As PyTorch's profiler spells it."""
    return f"{shown(line.file)}({line.number}): {line.function}".encode(errors="backslashreplace")
