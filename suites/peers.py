"""What the suites' peer.py files share. A peer is a suite's pair in its real framework."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import kgate
import torch
from kgate.suites import Suite

Outputs = dict[str, torch.Tensor]
Variant = Callable[[], Outputs]
Sizes = Mapping[str, Mapping[str, object]]

# FP32 means FP32 in kgate, and sums stay in FP32.
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
RECORDED = "KGATE_SPOOL" in os.environ


@dataclass
class Inputs:
    """One case: its parameters and made-up tensors or, in the tests, a tensor file's."""

    device: torch.device
    params: Mapping[str, Any]
    file: Outputs | None = None

    def integer(self, name: str) -> int:
        return int(self.params[name])

    def integers(self, name: str) -> list[int]:
        return list(self.params[name])

    def given(self, name: str) -> torch.Tensor | None:
        return None if self.file is None else self.file[f"in.{name}"]

    def tensor(
        self,
        name: str,
        shape: Sequence[int],
        dtype: torch.dtype,
        uniform: tuple[float, float] | None = None,
    ) -> torch.Tensor:
        """An input on the device. A made-up one is uniform in the given range, or else N(0, 1)."""
        given = self.given(name)
        if given is not None:
            return given.to(self.device, dtype).reshape(tuple(shape))
        seeded = torch.Generator(self.device).manual_seed(zlib.crc32(name.encode()))
        made = torch.empty(tuple(shape), dtype=dtype, device=self.device)
        if uniform:
            return made.uniform_(*uniform, generator=seeded)
        return made.normal_(generator=seeded)


def named_range(name: str) -> AbstractContextManager[object]:
    """A range costs microseconds, so there is none while a variant is timed."""
    return torch.profiler.record_function(name) if RECORDED else nullcontext()


def torch_suite(
    peer_of: str,
    sizes: Sizes,
    build: Callable[[Inputs], Mapping[str, Variant]],
    tolerance: float,
    cpu_check: Mapping[str, object] | None = None,
    warm_ups: int = 2,
) -> Suite:
    """`--set compiled=true` puts both variants under torch.compile."""

    def variants(device: str, compiled: bool, **params: object) -> Mapping[str, Variant]:
        eager = build(Inputs(torch.device(device), params))
        return {name: torch.compile(run) for name, run in eager.items()} if compiled else eager

    variants.__doc__ = f"{peer_of} in PyTorch"
    return kgate.suite(
        name=f"torch-{peer_of}",
        peer_of=peer_of,
        sizes={
            size: {**params, "compiled": False}
            for size, params in {"medium": sizes["full"], **sizes}.items()
        },
        tolerance=tolerance,
        cpu_check=cpu_check,
        warm_ups=warm_ups,
    )(variants)
