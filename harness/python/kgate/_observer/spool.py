"""The collector's functions. In a dry run they are the stand-in's."""

import ctypes
import os
from ctypes import c_char_p, c_int, c_int64, c_uint32

# These numbers are those of trace/event.h and trace/trace.h.
OPERATOR, RANGE, FRAME, READ, GUESS = 5, 8, 9, 10, 11
SEES_OPERATORS, SEES_READS, SEES_COMPILER = 1 << 1, 1 << 9, 1 << 10

# PyDLL keeps the GIL: giving it up costs more than these calls do.
library = ctypes.PyDLL(os.environ["NVTX_INJECTION64_PATH"])
DRY = hasattr(library, "kgate_watch_start")

emit = library.kgate_emit
emit.argtypes = (c_int, c_uint32, c_char_p, c_char_p, c_int64, c_int64)
emit.restype = None

_lost: set[str] = set()


def encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def lose(reason: str) -> None:
    """Makes the run incomplete, so that no gate passes."""
    if reason not in _lost:
        _lost.add(reason)
        library.kgate_lose(encode(reason))
