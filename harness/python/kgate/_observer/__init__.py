"""Tells the collector what only Python knows: ranges, operators, source lines and values.

Nothing here imports PyTorch before the program does. Each part is installed once the module that it
watches has been imported.
"""

import contextlib
import os

from .. import _imports

# Source lines are named from here, wherever the program goes later.
home = os.sep
started = False


def start(recorded: bool, folder: str = os.curdir) -> None:
    """`recorded` says that `kgate record` started the process, and not kgate.start()."""
    global home, started
    if started:
        return
    started = True
    with contextlib.suppress(FileNotFoundError):
        home = os.path.abspath(folder)

    def observe(_: object) -> None:
        from . import install

        install.observe_torch(recorded)

    _imports.after("torch", observe)
