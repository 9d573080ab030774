"""Calls a function just before, or just after, the program imports a module."""

from __future__ import annotations

import importlib.util
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# Importing one of these binds it to the CUDA libraries.
FRAMEWORKS = ("torch", "onnxruntime")

_before: dict[str, Callable[[], None]] = {}
_after: dict[str, list[Callable[[ModuleType], None]]] = {}
_finding: set[str] = set()


class _Finder:
    """Leaves the finding to the others, and wraps their loader."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in _finding or (name not in _before and name not in _after):
            return None
        _finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            _finding.remove(name)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_between_calls(module: ModuleType) -> None:
            if first := _before.pop(module.__name__, None):
                first()
            execute(module)
            for action in _after.pop(module.__name__, ()):
                action(module)

        spec.loader.exec_module = execute_between_calls  # type: ignore[method-assign]
        return spec


_FINDER = _Finder()


def _watch() -> None:
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def before(name: str, action: Callable[[], None]) -> None:
    _before[name] = action
    _watch()


def after(name: str, action: Callable[[ModuleType], None]) -> None:
    """At once, if the module is there already."""
    if name in sys.modules and (name not in FRAMEWORKS or is_imported(name)):
        action(sys.modules[name])
    else:
        _after.setdefault(name, []).append(action)
        _watch()


def is_imported(name: str) -> bool:
    """A module is in sys.modules before its first line has run."""
    return hasattr(sys.modules.get(name), "__version__")
