"""A suite's parameters as text, which is how kgate stores them and how --set gives them."""

from __future__ import annotations

import re
from collections.abc import Mapping

from kgate.suites import Suite

SIZES = ("smoke", "medium", "full")


class MistakeError(Exception):
    """The file does not declare a suite as it should."""


def kind_of(value: object) -> str:
    if isinstance(value, list | tuple) and all(type(member) is int for member in value):
        return "list"
    kinds: dict[type, str] = {int: "integer", float: "real", str: "text"}
    return kinds.get(type(value), "choice")


def spell(value: object) -> str:
    if isinstance(value, list | tuple) and kind_of(value) == "list":
        return ",".join(map(str, value))
    if isinstance(value, float):
        return f"{value:.15g}"
    # An object's address would make each run's parameters differ from the last's.
    spelling = getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", str(value))
    return re.sub("[,;|]", " ", spelling).strip()


def declared_values(suite: Suite, name: str) -> list[object]:
    values = [size[name] for size in (*suite.sizes.values(), suite.cpu_check) if name in size]
    return [*values, False, True] if isinstance(values[0], bool) else values


def common_kind(suite: Suite, name: str) -> str:
    kinds = {kind_of(value) for value in declared_values(suite, name)}
    if kinds == {"integer", "real"}:
        return "real"
    if len(kinds) > 1 and "list" in kinds:
        raise MistakeError(
            f"{suite.name}: {name} must be a list of integers in every size, or in none"
        )
    return kinds.pop() if len(kinds) == 1 else "choice"


def values_at(suite: Suite, size: str) -> Mapping[str, object]:
    """One size serves for all. A missing smaller one is what a CPU can check of the full one."""
    if size in suite.sizes:
        return suite.sizes[size]
    full = suite.sizes.get("full", next(iter(suite.sizes.values()), {}))
    return full if size == "full" else {**full, **suite.cpu_check}


def describe(suite: Suite) -> list[dict[str, object]]:
    if unknown := [size for size in suite.sizes if size not in SIZES]:
        raise MistakeError(
            f"{suite.name}: a size is 'smoke', 'medium' or 'full', not {unknown[0]!r}"
        )
    smoke, medium, full = (values_at(suite, size) for size in SIZES)
    if odd := sorted(
        (smoke.keys() ^ full.keys())
        | (medium.keys() ^ full.keys())
        | (suite.cpu_check.keys() - full.keys())
    ):
        raise MistakeError(f"{suite.name}: every size must give the parameter {odd[0]}")
    if "device" in full:
        raise MistakeError(f"{suite.name}: device is no parameter of a size; --device sets it")
    return [
        {
            "name": name,
            "kind": common_kind(suite, name),
            "smoke": spell(smoke[name]),
            "medium": f"{name}={spell(medium[name])}",
            "full": spell(full[name]),
            "choices": "|".join(dict.fromkeys(map(spell, declared_values(suite, name)))),
            "cpu_check": spell(suite.cpu_check[name]) if name in suite.cpu_check else None,
        }
        for name in full
    ]


def read(suite: Suite, name: str, spelling: str) -> object:
    declared = declared_values(suite, name)
    matches = [value for value in declared if spell(value) == spelling]
    if len({repr(value) for value in matches if kind_of(value) in ("text", "choice")}) > 1:
        raise MistakeError(f"two values of {name} read as {spelling!r}; use a name for each")
    if matches:
        return matches[0]
    kind = common_kind(suite, name)
    if kind == "list":
        members = [int(member) for member in spelling.split(",") if member]
        return tuple(members) if isinstance(declared[0], tuple) else members
    return {"integer": int, "real": float}.get(kind, str)(spelling)
