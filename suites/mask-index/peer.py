"""The mask-index pair in plain PyTorch. See README.md beside this file."""

import sys
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import peers

SIZES: peers.Sizes = {
    "smoke": {
        **{"layers": 6, "groups": 3, "k_heads": 2, "v_heads": 4, "k_dim": 8, "v_dim": 8},
        **{
            "seq_lens": [3, 70, 1, 3, 20, 2],
            "seq_counts": [2, 1, 1, 1, 1, 1],
            "is_spec": [1, 0, 0, 1, 0, 1],
        },
    },
    "full": {
        **{"layers": 36, "groups": 3, "k_heads": 4, "v_heads": 8, "k_dim": 128, "v_dim": 128},
        **{"seq_lens": [3, 1024, 256], "seq_counts": [256, 7, 1], "is_spec": [1, 0, 0]},
    },
}
SPECULATIVE_FACTOR, PLAIN_FACTOR = 0.5, -0.25


class LruCache:
    """Keyed by a tensor's identity. An entry keeps its tensor alive, so no identity comes twice."""

    def __init__(self, capacity: int, build: Callable[[torch.Tensor, int], torch.Tensor]) -> None:
        self.capacity, self.build, self.misses = capacity, build, 0
        self.entries: OrderedDict[tuple[int, int], tuple[torch.Tensor, torch.Tensor]]
        self.entries = OrderedDict()

    def __call__(self, offsets: torch.Tensor, size: int = 0) -> torch.Tensor:
        key = (id(offsets), size)
        if key not in self.entries:
            self.misses += 1
            self.entries[key] = (offsets, self.build(offsets, size))
        self.entries.move_to_end(key)
        if len(self.entries) > self.capacity:
            self.entries.popitem(last=False)
        return self.entries[key][1]


class Chunks:
    def __init__(self, capacity: int) -> None:
        self.lengths = LruCache(capacity, lambda offsets, _: offsets[1:] - offsets[:-1])
        self.table = LruCache(capacity, self.build_table)
        self.offsets = LruCache(capacity, self.build_offsets)
        self.outputs: peers.Outputs = {}

    def counts(self, offsets: torch.Tensor, size: int) -> torch.Tensor:
        return (self.lengths(offsets) + size - 1) // size

    def build_table(self, offsets: torch.Tensor, size: int) -> torch.Tensor:
        counts = self.counts(offsets, size).tolist()
        pairs = [(number, chunk) for number, count in enumerate(counts) for chunk in range(count)]
        return offsets.new_tensor(pairs)

    def build_offsets(self, offsets: torch.Tensor, size: int) -> torch.Tensor:
        return torch.cat([offsets.new_tensor([0]), self.counts(offsets, size)]).cumsum(0)

    def look_up(self, offsets: torch.Tensor, rows: int) -> None:
        for size in (64, 64, 16, 64, 64, 64):
            self.outputs[f"chunks{size}"] = self.table(offsets, size)
        self.offsets(offsets, 64)
        self.table(offsets, min(max(1 << (rows - 1).bit_length(), 16), 64))


@dataclass
class Group:
    """One group's metadata. A kind of sequence that the batch lacks has no offsets."""

    spec_offsets: torch.Tensor | None = None
    plain_offsets: torch.Tensor | None = None
    plain_rows: int = 0
    has_prefill: bool = False
    mask: torch.Tensor = field(default_factory=lambda: torch.empty(0))
    order: torch.Tensor | None = None


def offsets_of(lengths: torch.Tensor, flags: torch.Tensor, sequences: int) -> torch.Tensor:
    offsets = lengths.new_zeros(sequences + 1)
    torch.cumsum(lengths[flags], 0, out=offsets[1:])
    return offsets


def read_batch(inputs: peers.Inputs) -> tuple[torch.Tensor, torch.Tensor]:
    lengths, flags = inputs.given("seq_lens"), inputs.given("is_spec")
    if lengths is None or flags is None:
        counts = torch.tensor(inputs.integers("seq_counts"))
        lengths = torch.tensor(inputs.integers("seq_lens")).repeat_interleave(counts)
        flags = torch.tensor(inputs.integers("is_spec")).repeat_interleave(counts)
    return lengths, flags.bool()


class Model:
    def __init__(self, inputs: peers.Inputs) -> None:
        lengths, self.flags = read_batch(inputs)
        self.rows, self.speculative = int(lengths.sum()), int(self.flags.sum())
        offsets = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
        self.offsets = offsets.to(inputs.device, torch.int32)
        self.from_file = inputs.file is not None
        self.groups = inputs.integer("groups")
        self.k_heads, self.k_dim = inputs.integer("k_heads"), inputs.integer("k_dim")
        self.v_heads, self.v_dim = inputs.integer("v_heads"), inputs.integer("v_dim")
        self.widths = [self.k_heads * self.k_dim] * 2 + [self.v_heads * self.v_dim]
        each_row = (inputs.integer("layers"), self.rows)
        self.qkv = inputs.tensor("qkv", (*each_row, sum(self.widths)), torch.bfloat16)
        self.g = inputs.tensor("g", (*each_row, self.v_heads), torch.float32, (-1, 0))
        self.beta = inputs.tensor("beta", (*each_row, self.v_heads), torch.bfloat16, (0, 1))
        self.key_columns = torch.arange(self.v_dim, device=inputs.device) % self.k_dim
        self.periods = (torch.arange(self.rows, device=inputs.device) % 7).float().view(-1, 1, 1)

    def describe(self, by_row_numbers: bool) -> Group:
        if self.speculative == 0:
            return Group(None, self.offsets, self.rows, self.rows > len(self.flags))
        flags = self.flags.to(self.offsets.device, non_blocking=True)
        lengths = self.offsets[1:] - self.offsets[:-1]
        plain = lengths[~flags]
        group = Group(has_prefill=int((plain == 1).sum()) < len(plain), plain_rows=int(plain.sum()))
        # The stand-in core has no use for the total, but the real one does.
        int(lengths.sum())
        if len(plain) == 0:
            group.spec_offsets = self.offsets
            group.mask = flags.new_ones(int(self.offsets[-1]))
            return group
        group.mask = flags.repeat_interleave(lengths)
        if by_row_numbers:
            group.order = group.mask.argsort(stable=True)
        group.spec_offsets = offsets_of(lengths, flags, self.speculative)
        group.plain_offsets = offsets_of(lengths, ~flags, len(plain))
        return group

    def dense(self, qkv: torch.Tensor) -> list[torch.Tensor]:
        return [part.contiguous() for part in qkv.split(self.widths, dim=1)]

    def core(self, pack: list[torch.Tensor], offsets: torch.Tensor, factor: float) -> torch.Tensor:
        """`pack` is q, k, v, g and beta; or qkv, g and beta, when the copies are still to make."""
        q, k, v, g, beta = pack if len(pack) == 5 else self.dense(pack[0]) + pack[1:]
        rows = len(v)
        products = (q.float() * k).view(rows, self.k_heads, 1, self.k_dim)
        if self.k_dim != self.v_dim:
            products = products.index_select(3, self.key_columns)
        u = v.view(rows, self.v_heads, self.v_dim).float().mul_(beta[..., None])
        u.view(rows, self.k_heads, -1, self.v_dim).add_(products)
        u += g[..., None]
        previous = u.roll(1, 0).index_fill_(0, offsets[:-1].long(), 0)
        u.add_(previous, alpha=factor).add_(self.periods[:rows], alpha=factor)
        return u.to(torch.bfloat16)

    def plain_core(self, pack: list[torch.Tensor], group: Group, chunks: Chunks) -> torch.Tensor:
        if group.has_prefill:
            torch.compiler.disable(chunks.look_up)(group.plain_offsets, group.plain_rows)
        return self.core(pack, group.plain_offsets, PLAIN_FACTOR)

    def layer(
        self, batch: list[torch.Tensor], group: Group, chunks: Chunks, y: torch.Tensor
    ) -> None:
        if group.plain_offsets is None or group.spec_offsets is None:
            with peers.named_range("core"):
                if group.plain_offsets is None:
                    y.copy_(self.core(batch, group.spec_offsets, SPECULATIVE_FACTOR))
                else:
                    y.copy_(self.plain_core(batch, group, chunks))
            return
        with peers.named_range("split"):
            if group.order is None:
                spec = [values[group.mask] for values in batch]
                plain = [values[~group.mask] for values in batch]
            else:
                plain_at, spec_at = group.order[: group.plain_rows], group.order[group.plain_rows :]
                spec = [values.index_select(0, spec_at) for values in batch]
                plain = [values.index_select(0, plain_at) for values in batch]
                spec, plain = self.dense(spec[0]) + spec[1:], self.dense(plain[0]) + plain[1:]
        with peers.named_range("core"):
            spec_y = self.core(spec, group.spec_offsets, SPECULATIVE_FACTOR)
            plain_y = self.plain_core(plain, group, chunks)
        with peers.named_range("merge"):
            if group.order is None:
                y[group.mask] = spec_y
                y[~group.mask] = plain_y
            else:
                y.index_copy_(0, spec_at, spec_y).index_copy_(0, plain_at, plain_y)

    def step(self, by_row_numbers: bool, cache_capacity: int) -> peers.Outputs:
        with peers.named_range("metadata"):
            describe = torch.compiler.disable(self.describe)
            groups = [describe(by_row_numbers) for _ in range(self.groups)]
        chunks = Chunks(cache_capacity)
        y = self.qkv.new_empty(len(self.qkv), self.rows, self.v_heads, self.v_dim)
        for number, batch in enumerate(zip(self.qkv, self.g, self.beta, strict=True)):
            self.layer(list(batch), groups[number % self.groups], chunks, y[number])
        order = {} if groups[0].order is None else {"order": groups[0].order}
        # The variants differ in their misses, so only a tensor file can check those.
        misses = {"table_misses": torch.tensor(chunks.table.misses)} if self.from_file else {}
        return {"y": y, **misses, **order, **chunks.outputs}


def build(inputs: peers.Inputs) -> dict[str, peers.Variant]:
    model = Model(inputs)
    return {"baseline": lambda: model.step(False, 4), "optimized": lambda: model.step(True, 8)}


suite = peers.torch_suite("mask-index", SIZES, build, tolerance=0, cpu_check={"layers": 6})
