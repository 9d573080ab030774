"""Counts what GPU code does, and fails the build when it gets worse.

import kgate
kgate.start("dry")  # before PyTorch is imported
...
with kgate.count() as counted:
    model(batch)
assert counted.metrics["d2h_copies"] == 0
"""

import importlib
import os

from . import _imports

# A recorded program imports this package in each of its Pythons, so the rest waits to be used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._ab import ab_steps as ab_steps
    from ._count import Counted as Counted
    from ._count import count as count
    from ._session import Error as Error
    from ._session import start as start
    from .suites import suite as suite

_HOMES = {
    "ab_steps": "._ab",
    "Counted": "._count",
    "count": "._count",
    "Error": "._session",
    "start": "._session",
    "suite": ".suites",
}
__all__ = ["Counted", "Error", "ab_steps", "count", "start", "suite"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


def _start_from_environment() -> None:
    from . import _session

    _session.start_from_environment()


if os.environ.get("KGATE_DEVICE"):
    for _framework in _imports.FRAMEWORKS:
        _imports.before(_framework, _start_from_environment)
