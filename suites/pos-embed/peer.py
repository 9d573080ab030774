"""The pos-embed pair in plain PyTorch. See README.md beside this file."""

import sys
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import peers

SIZES: peers.Sizes = {
    "smoke": {
        "grid_side": 8,
        "hidden": 32,
        "merge": 2,
        "images": 3,
        "shapes": [1, 8, 6, 1, 8, 6, 2, 4, 10],
    },
    "full": {"grid_side": 48, "hidden": 1152, "merge": 2, "images": 5, "shapes": [1, 64, 48]},
}


class Resampler:
    def __init__(self, table: torch.Tensor, side: int, merge: int) -> None:
        self.table, self.side, self.merge = table, side, merge

    def lines(self, patches: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The table lines before and after each patch of an axis, and the way to the second."""
        at = torch.linspace(0, self.side - 1, patches, device=self.table.device)
        low = at.long()
        return low, (low + 1).clamp(max=self.side - 1), at - low

    def grid(self, height: int, width: int) -> list[torch.Tensor]:
        """The lines of both axes, as views of the whole image."""
        down = [values[:, None].expand(height, width) for values in self.lines(height)]
        return down + [values.expand(height, width) for values in self.lines(width)]

    def weighted_corners(self, rows: torch.Tensor, weights: list[torch.Tensor]) -> torch.Tensor:
        rounded = torch.stack(weights).reshape(4, -1, 1).to(self.table.dtype)
        return torch.nn.functional.embedding(rows.reshape(4, -1), self.table) * rounded

    def in_tiles(self, patches: torch.Tensor, width: int) -> torch.Tensor:
        merge, hidden = self.merge, patches.shape[-1]
        tiles = patches.view(-1, merge, width // merge, merge, hidden).transpose(1, 2)
        return tiles.reshape(-1, hidden)

    def baseline(self, frames: int, height: int, width: int) -> torch.Tensor:
        y0, y1, a, x0, x1, b = self.grid(height, width)
        top, bottom = y0 * self.side, y1 * self.side
        both = a * b
        below, beside = a - both, b - both
        own = 1 - a - b + both
        rows = torch.stack([top + x0, top + x1, bottom + x0, bottom + x1])
        corners = self.weighted_corners(rows, [own, beside, below, both])
        blended = corners[0] + corners[1] + corners[2] + corners[3]
        return self.in_tiles(blended.expand(frames, -1, -1).contiguous(), width)

    def optimized(self, frames: int, height: int, width: int) -> torch.Tensor:
        y0, y1, a, x0, x1, b = self.grid(height, width)
        both = a * b
        below, beside = a - both, b - both
        own = 1 - a - beside
        ys, xs = torch.stack([y0, y0, y1, y1]), torch.stack([x0, x1, x0, x1])
        corners = self.weighted_corners(ys * self.side + xs, [own, beside, below, both])
        tiled = self.in_tiles(corners.sum(dim=0), width)
        return tiled.expand(frames, -1, -1).reshape(-1, tiled.shape[-1])


def read_images(inputs: peers.Inputs) -> list[list[int]]:
    given = inputs.given("grid_thw")
    if given is not None:
        return [[int(size) for size in image] for image in given]
    sizes = inputs.integers("shapes") * inputs.integer("images")
    return [sizes[3 * i : 3 * i + 3] for i in range(inputs.integer("images"))]


def build(inputs: peers.Inputs) -> dict[str, peers.Variant]:
    side = inputs.integer("grid_side")
    table = inputs.tensor("table", (side * side, inputs.integer("hidden")), torch.bfloat16)
    resampler = Resampler(table, side, inputs.integer("merge"))
    images = read_images(inputs)
    return {
        "baseline": lambda: {"embed": torch.cat([resampler.baseline(*size) for size in images])},
        "optimized": lambda: {"embed": torch.cat([resampler.optimized(*size) for size in images])},
    }


# Each variant may be 5e-3 from the truth.
suite = peers.torch_suite("pos-embed", SIZES, build, tolerance=1e-2)
