"""What an operator reads and writes."""

from collections.abc import Iterable
from typing import Any

import torch

from . import substitutes

# These give `self` new values without reading the old.
_OVERWRITING = {"copy_", "fill_", "zero_", "_foreach_copy_", "_foreach_zero_"}
# These download one number that their own kernels work out: mostly the size of their result.
SIZING = {"nonzero", "_unique", "_unique2", "unique_consecutive", "unique_dim"}
SIZING |= {"unique_dim_consecutive", "equal"}
_TENSOR_TYPES = ("Tensor", "Optional[Tensor]")
_RUNNING_STATISTICS = ("running_mean", "running_var")
# The operators of other libraries may do anything, so only these are run a second time.
_COMPUTABLE = ("aten", "torchvision")


def tensors_in(values: Iterable[Any]) -> list[torch.Tensor]:
    found = []
    for value in values:
        if isinstance(value, torch.Tensor):
            found.append(value)
        elif isinstance(value, (list, tuple)) and value and not isinstance(value[0], int):
            found += tensors_in(value)
    return found


class Operator:
    def __init__(self, qualified_name: str) -> None:
        name, _, overload = qualified_name.partition(".")
        self.library, _, self.short_name = name.partition("::")
        self.name = name.encode()
        packet = getattr(getattr(torch.ops, self.library), self.short_name)
        self.overload = getattr(packet, overload or "default")
        self.redispatch = torch._C._dispatch_find_schema_or_throw(name, overload).redispatch_boxed
        schema, tags = self.overload._schema, self.overload.tags
        self.names = [argument.name for argument in schema.arguments]
        self.tensor_positions = [
            at for at, a in enumerate(schema.arguments) if str(a.type) in _TENSOR_TYPES
        ]
        self.returns_lists = any(str(r.type) == "List[Tensor]" for r in schema.returns)
        self.is_collective = self.library == "c10d"
        self.is_seeded = torch.Tag.nondeterministic_seeded in tags
        self.is_sizing = self.library == "aten" and self.short_name in SIZING
        self.reads_values = self.is_sizing or (
            self.short_name != "index"
            and bool({torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output} & set(tags))
        )
        self.substitute = substitutes.TABLE.get(name)
        self.is_computable = self.library in _COMPUTABLE and (
            self.substitute is not None
            or torch._C._dispatch_has_computed_kernel_for_dispatch_key(qualified_name, "CPU")
        )
        self.written = self._find_written(schema)
        self.unread = self._find_unread(schema)

    def _find_written(self, schema: torch.FunctionSchema) -> list[str]:
        declared = [a.name for a in schema.arguments if a.alias_info and a.alias_info.is_write]
        if self.is_collective:
            sent_only = ("input", "tensors") if self.short_name == "send" else ("input",)
            return [name for name in self.names if not name.startswith(sent_only)]
        if self.library == "aten":
            if "batch_norm" in self.short_name and "backward" not in self.short_name:
                declared += [n for n in _RUNNING_STATISTICS if n in self.names]
            return declared
        # An operator that declares no result is there to write something.
        return declared if declared or schema.returns else self.names

    def _find_unread(self, schema: torch.FunctionSchema) -> set[str]:
        unread = {argument.name for argument in schema.arguments if argument.is_out}
        if self.short_name in _OVERWRITING or (
            self.is_seeded and self.short_name.endswith("_") and "rrelu" not in self.short_name
        ):
            unread.add("self")
        return unread | (substitutes.UNUSED if self.substitute else set())

    def named(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """Arguments at their default may be missing."""
        return dict(zip(self.names, args, strict=False), **kwargs)

    def reads(self, named: dict[str, Any]) -> list[torch.Tensor]:
        unread = self.unread
        if "beta" in named and "alpha" in self.names and named["beta"] == 0:
            unread = unread | {"self"}
        return tensors_in([v for n, v in named.items() if n not in unread])

    def writes(self, named: dict[str, Any]) -> list[torch.Tensor]:
        if not self.written:
            return []
        kept = () if named.get("training", True) else _RUNNING_STATISTICS
        return tensors_in([named.get(n) for n in self.written if n not in kept])

    def is_random(self, named: dict[str, Any]) -> bool:
        return self.is_seeded and ("dropout_p" not in self.names or bool(named.get("dropout_p")))
