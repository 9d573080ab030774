"""Runs as sitecustomize, and makes imports that lead into the working tree lead into a checkout.

Entries of sys.path cover .pth files and PYTHONPATH. The found module's real path covers the import
hooks and the farms of links that editable installs use.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import FileFinder, ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

    from _typeshed.importlib import PathEntryFinderProtocol

TREE = os.environ.get("KGATE_REDIRECT_FROM", "")
CHECKOUT = os.environ.get("KGATE_REDIRECT_TO", "")
KEPT = os.environ.get("KGATE_REDIRECT_KEEP", "").splitlines()


def lies_in(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder + "/")


def redirect(path: str) -> str:
    real = os.path.realpath(path)
    if not lies_in(real, TREE) or any(lies_in(real, kept) for kept in KEPT) or TREE == CHECKOUT:
        return path
    moved = CHECKOUT + real[len(TREE) :]
    # What the checkout shares with the working tree is a link back to it.
    return path if os.path.realpath(moved) == real else moved


def find_folder(entry: str) -> PathEntryFinderProtocol:
    moved = redirect(entry)
    if moved == entry:
        raise ImportError
    for hook in sys.path_hooks:
        try:
            return hook(moved)
        except ImportError:
            continue
    return FileFinder(moved)


def redirect_spec(spec: ModuleSpec) -> ModuleSpec | None:
    if not spec.origin or not spec.has_location:
        return spec
    origin = redirect(spec.origin)
    folders = spec.submodule_search_locations
    if isinstance(folders, list):
        folders[:] = map(redirect, folders)
        # A farm of links lacks the modules that the working tree has dropped.
        home = os.path.dirname(os.path.realpath(origin))
        if TREE != CHECKOUT and lies_in(home, CHECKOUT) and os.path.islink(spec.origin):
            folders.append(home)
    if origin == spec.origin:
        return spec
    if not os.path.exists(origin):
        raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
    return spec_from_file_location(spec.name, origin, submodule_search_locations=folders)


class Redirection:
    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :]
        for finder in later:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                return redirect_spec(spec)
        return None


def run_next_sitecustomize() -> None:
    here = os.path.dirname(__file__)
    later = sys.path[sys.path.index(here) + 1 :] if here in sys.path else []
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if TREE and CHECKOUT:
    sys.path[:] = map(redirect, sys.path)
    sys.path_hooks.insert(0, find_folder)
    sys.path_importer_cache.clear()
    sys.meta_path.insert(0, Redirection)
run_next_sitecustomize()
