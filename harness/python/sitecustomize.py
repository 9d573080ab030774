"""Starts kgate's observer in each Python of a recorded program.

`kgate record` puts this folder first on PYTHONPATH. The `sitecustomize` that it hides runs too, and
takes this one's place in sys.modules.
"""

import importlib.machinery
import importlib.util
import os
import sys

FOLDER = os.path.dirname(os.path.realpath(__file__))


def run_hidden_module() -> None:
    places = [os.path.realpath(entry) for entry in sys.path]
    after = places[places.index(FOLDER) :] if FOLDER in places else places
    spec = importlib.machinery.PathFinder.find_spec(__name__, [p for p in after if p != FOLDER])
    if spec and spec.loader:
        module = sys.modules[__name__] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


def start_observer() -> None:
    # A process that calls kgate.start() hands some of its variables on, and maybe not the stand-in.
    preloaded = os.environ.get("LD_PRELOAD", "")
    if "KGATE_DRY_GPU" in os.environ and not (
        "libkgate-dry" in preloaded or "libcuda" in preloaded
    ):
        return
    # An older Python stays unobserved, and a dry run of PyTorch in it is incomplete.
    if os.environ.get("KGATE_SPOOL") and sys.hexversion >= 0x030A0000:
        from kgate import _observer

        _observer.start(recorded=True)


start_observer()
run_hidden_module()
