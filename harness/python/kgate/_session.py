"""Starts the collector, or the dry run, in a process that is already running."""

import atexit
import ctypes
import os
import shutil
import sys
import tempfile

from . import _imports, _observer
from ._prefix import LIBRARIES

_STAND_IN = os.path.join(LIBRARIES, "libkgate-dry.so")
_COLLECTOR = os.path.join(LIBRARIES, "libkgate-collect.so")
_HOOKS = ("CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH")
# Only a process's start reads these.
_FOR_CHILDREN = ("LD_PRELOAD", "LD_LIBRARY_PATH", "PYTHONPATH")


class Error(RuntimeError):
    """kgate could not count."""


def _spelled(device: str) -> str:
    kind, _, which = device.strip().lower().partition(":")
    if kind not in ("dry", "cuda", "auto"):
        raise Error(f"cannot count on the device {device!r}; give dry, dry:GPU or cuda")
    return f"dry:{which or 'h100'}" if kind == "dry" else "cuda"


def running() -> str | None:
    """The device that this process is counted on. `kgate record` may have started it."""
    if not _observer.started:
        return None
    return _spelled(
        f"dry:{os.environ['KGATE_DRY_GPU']}" if "KGATE_DRY_GPU" in os.environ else "cuda"
    )


def _make_spool_folder() -> str:
    folder, owner = tempfile.mkdtemp(prefix="kgate-"), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)

    return folder


def _start_dry(device: str, gpus: int, values: str) -> dict[str, str]:
    # Global, so that PyTorch finds these functions before those of its own libraries.
    begin = ctypes.CDLL(_STAND_IN, ctypes.RTLD_GLOBAL).kgate_dry_start
    begin.restype = ctypes.c_char_p
    words = [os.fsencode(word) for word in (_make_spool_folder(), device, values)]
    answer = os.fsdecode(begin(words[0], words[1], gpus, words[2]))
    if answer.startswith("!"):
        raise Error(answer[1:])
    return dict(line.split("=", 1) for line in answer.splitlines())


def _start_cuda() -> dict[str, str]:
    for hook in _HOOKS:
        if os.environ.get(hook, _COLLECTOR) not in ("", _COLLECTOR):
            raise Error(f"another profiler has set {hook}; run outside it, or unset that")
    return {"KGATE_SPOOL": _make_spool_folder(), **dict.fromkeys(_HOOKS, _COLLECTOR)}


def begin(device: str, gpus: int, values: str, folder: str, children: bool) -> None:
    """`children` says whether child processes get the dry run too."""
    device = _spelled(device)
    if current := running():
        if current != device:
            raise Error(f"this process already counts on {current}, and cannot change to {device}")
        for name, wanted, default in (("DRY_GPUS", str(gpus), "1"), ("VALUES", values, "small")):
            if wanted not in (default, os.environ.get(f"KGATE_{name}")):
                raise Error(f"this process already counts, and cannot change to {wanted!r}")
        return
    for name in filter(_imports.is_imported, _imports.FRAMEWORKS):
        raise Error(
            f"kgate was started too late to see the work, because {name} is already imported. Call "
            f'kgate.start("{device}") before `import {name}`, or set KGATE_DEVICE and import kgate '
            "first. In a notebook, restart the kernel"
        )
    settings = _start_cuda() if device == "cuda" else _start_dry(device, gpus, values)
    os.environ.update({k: v for k, v in settings.items() if children or k not in _FOR_CHILDREN})
    _observer.start(recorded=False, folder=folder)


def start(device: str | None = None, *, gpus: int = 1, values: str = "small") -> None:
    """Starts counting. Call it before PyTorch or ONNX Runtime is imported.

    `device` is "dry", "dry:GPU" or "cuda"; the default is KGATE_DEVICE, or else "dry". `gpus` and
    `values` are those of `kgate record`.
    """
    device = device or os.environ.get("KGATE_DEVICE") or running() or "dry"
    begin(device, gpus, values, os.curdir, children=True)


def start_from_environment() -> None:
    """KGATE_DEVICE is also the default of `kgate run`, where it may be "cpu"."""
    device = os.environ.get("KGATE_DEVICE", "")
    if not running() and device.strip().lower().startswith(("dry", "cuda")):
        start(device)


def require() -> None:
    """Makes sure that work from now on will be seen."""
    start_from_environment()
    if not running():
        raise Error(
            'kgate has not been started, so it cannot see the work. Call kgate.start("dry") or '
            'kgate.start("cuda") before PyTorch is imported, or run pytest with --kgate-device'
        )
    if "torch" in sys.modules and "onnxruntime" not in sys.modules:
        from ._observer import install

        if reason := install.unusable_build():
            raise Error(reason)
        install.observe_operators()
