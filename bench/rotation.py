"""position-ids' rotation in plain PyTorch: the yardstick of a suite whose peer is ONNX Runtime."""

import sys
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "suites"))
import peers

PREFILL = {
    **{"layers": 6, "batch": 1, "seq": 1024, "q_heads": 8, "kv_heads": 2, "head_dim": 256},
    **{"rotary_dim": 64, "sections": [11, 11, 10], "max_pos": 4096},
}
SIZES = {"full": PREFILL}


def rotate(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    """Only the columns that turn are widened, and each is rounded once."""
    half = cos.shape[-1]
    first, second = x[..., :half].float(), x[..., half : 2 * half].float()
    turned = [first * cos - second * sin, second * cos + first * sin]
    return torch.cat([*(part.to(x.dtype) for part in turned), x[..., 2 * half :]], dim=-1)


def build(inputs: peers.Inputs) -> dict[str, peers.Variant]:
    tokens = inputs.integer("batch") * inputs.integer("seq")
    half, max_pos = inputs.integer("rotary_dim") // 2, inputs.integer("max_pos")
    layers, head_dim = inputs.integer("layers"), inputs.integer("head_dim")
    projections = {
        name: inputs.tensor(name, (layers, tokens, inputs.integer(heads), head_dim), torch.half)
        for name, heads in (("q", "q_heads"), ("k", "kv_heads"))
    }
    positions = inputs.tensor("position_ids", (3, tokens), torch.float64, (0, max_pos)).long()
    tables = [
        inputs.tensor(f"{name}_table", (max_pos, half), torch.float32, (-1, 1))
        for name in ("cos", "sin")
    ]
    sections = inputs.integers("sections")
    axes = [i % 3 if i // 3 < sections[i % 3] else 0 for i in range(half)]
    axis_of_column = torch.tensor(axes, device=inputs.device)

    def optimized() -> peers.Outputs:
        rows = positions[axis_of_column].T
        cos, sin = (table.gather(0, rows)[:, None] for table in tables)
        return {
            f"{name}{layer}": rotate(x[layer], cos, sin)
            for name, x in projections.items()
            for layer in range(layers)
        }

    return {"optimized": optimized}
