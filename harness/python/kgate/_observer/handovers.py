"""The ways in which a tensor's bytes leave PyTorch's operators behind: files, pickles, shared
memory and DLPack."""

from typing import Any

import torch

from . import memory, reads, spans, steps
from .wrapping import Function, wrap

# A saved tensor may come back as any that is loaded afterwards.
_saved_unknown = False


def _is_unknown(tensor: torch.Tensor) -> bool:
    with torch._C.DisableTorchFunction():
        if not steps.is_plain(tensor):
            return False
        return steps.state_of(steps.operand(tensor)) != memory.KNOWN


def _save(reduce: Function, tensor: torch.Tensor, /, *args: Any) -> Any:
    global _saved_unknown
    _saved_unknown = _saved_unknown or _is_unknown(tensor)
    return reduce(tensor, *args)


def _load(rebuild: Function, /, *args: Any, **kwargs: Any) -> Any:
    tensor = rebuild(*args, **kwargs)
    with torch._C.DisableTorchFunction():
        if _saved_unknown and steps.is_plain(tensor):
            steps.mark(steps.operand(tensor), memory.ESTIMATED)
    return tensor


def _export(export: Function, tensor: torch.Tensor, /, *args: Any, **kwargs: Any) -> Any:
    if _is_unknown(tensor) and not tensor.is_cuda:
        reads.note_guess(spans.current_line())
    return export(tensor, *args, **kwargs)


def _share(share: Function, storage: torch.UntypedStorage, /, *args: Any, **kwargs: Any) -> Any:
    """Another process would take the bytes for true ones."""
    if storage._cdata in memory.unknown_on_host:
        reads.note_guess(spans.current_line())
    return share(storage, *args, **kwargs)


def install() -> None:
    wrap(torch.Tensor, "_reduce_ex_internal", _save)
    wrap(torch._utils, "_rebuild_tensor", _load)
    wrap(torch._utils, "_rebuild_tensor_v3", _load)
    wrap(torch.Tensor, "__dlpack__", _export)
    wrap(torch.UntypedStorage, "_share_fd_cpu_", _share)
    wrap(torch.UntypedStorage, "_share_filename_cpu_", _share)
