"""Tells the collector what only Python knows: ranges, operators, source lines and values.

Nothing here imports PyTorch before the program does. Each part is installed once the module that it
watches has been imported.
"""

from __future__ import annotations

import importlib.util
import os
import sys

TYPE_CHECKING = False  # importing `typing` would slow every Python that a recorded program starts
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType

FIRST_FOLDER = os.path.abspath(os.curdir) if os.path.exists(os.curdir) else os.sep
_waiting: dict[str, Callable[[ModuleType], None]] = {}
_started = False


class _Finder:
    """Leaves the finding to the others, and adds a call to the end of the import."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        action = _waiting.pop(name, None)
        if action is None:
            return None
        try:
            spec = importlib.util.find_spec(name)
        finally:
            _waiting[name] = action
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_then_act(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name and _waiting.pop(name, None):
                action(module)

        spec.loader.exec_module = execute_then_act  # type: ignore[method-assign]
        return spec


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    if name in sys.modules:
        action(sys.modules[name])
    else:
        _waiting[name] = action


def start(recorded: bool) -> None:
    """`recorded` says that `kgate record` started the process, and not kgate.start()."""
    global _started
    if _started:
        return
    _started = True

    def observe(_: ModuleType) -> None:
        from . import install

        install.observe_torch(recorded)

    sys.meta_path.insert(0, _Finder())
    after_import("torch", observe)
