"""Pairs written in Python. `kgate run FILE.py` checks, counts and times them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, overload

__all__ = ["Suite", "Variants", "suite"]

Variants = Mapping[str, Callable[[], object]]
Build = Callable[..., Variants]


@dataclass(frozen=True)
class Suite:
    """What `suite` makes of a function. Calling it calls the function."""

    build: Build
    name: str
    sizes: Mapping[str, Mapping[str, object]]
    tolerance: float | Mapping[str, float] | None
    cpu_check: Mapping[str, object]
    warm_ups: int
    peer_of: str | None

    def __call__(self, *values: Any, **named: Any) -> Variants:
        return self.build(*values, **named)


@overload
def suite(build: Build, /) -> Suite: ...


@overload
def suite(
    *,
    sizes: Mapping[str, Mapping[str, object]] | None = None,
    name: str | None = None,
    tolerance: float | Mapping[str, float] | None = None,
    cpu_check: Mapping[str, object] | None = None,
    warm_ups: int = 3,
    peer_of: str | None = None,
) -> Callable[[Build], Suite]: ...


def suite(
    build: Build | None = None,
    /,
    *,
    sizes: Mapping[str, Mapping[str, object]] | None = None,
    name: str | None = None,
    tolerance: float | Mapping[str, float] | None = None,
    cpu_check: Mapping[str, object] | None = None,
    warm_ups: int = 3,
    peer_of: str | None = None,
) -> Suite | Callable[[Build], Suite]:
    """Makes a suite of a function that returns its variants by name, one of them "baseline".

    The function is given a size's parameters and `device`, which is "cpu" or "cuda". Each variant
    takes no argument and returns tensors, arrays or numbers, perhaps in tuples, lists and dicts.
    They must match the baseline's, or those of a variant named "reference", which is only run for
    that.

    Args:
        sizes: The parameters of "smoke", of "full" and perhaps of "medium".
        name: The first part of the results' names. By default it is the function's.
        tolerance: The relative L2 error allowed in floating-point outputs: one for all, or by the
            output's name. By default it follows the output's type.
        cpu_check: Parameters to replace when a dry run checks the outputs on the CPU, where the
            real ones would take too long. The result says so. It does not apply to "smoke".
        warm_ups: Calls before the one that is counted. Compiled CUDA graphs need two.
        peer_of: The C suite that does the same job. A report sets their counts side by side.
    """

    def declare(function: Build) -> Suite:
        own_name = name or function.__name__
        return Suite(function, own_name, sizes or {}, tolerance, cpu_check or {}, warm_ups, peer_of)

    return declare if build is None else declare(build)
