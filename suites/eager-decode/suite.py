"""One token through a small decoder, launched eagerly or as a CUDA graph. See README.md."""

from collections.abc import Callable

import kgate
import torch
from kgate.suites import Variants
from torch.nn.functional import linear, rms_norm, scaled_dot_product_attention, silu

Step = Callable[[], torch.Tensor]


class Layer:
    def __init__(self, heads: int, head_dim: int, context: int, device: str) -> None:
        width = heads * head_dim

        def weight(rows: int, columns: int) -> torch.Tensor:
            return (torch.randn(rows, columns, device=device) / columns**0.5).bfloat16()

        self.qkv, self.out = weight(3 * width, width), weight(width, width)
        self.gate_up, self.down = weight(8 * width, width), weight(width, 4 * width)
        self.cache = torch.randn(2, 1, heads, context, head_dim, device=device).bfloat16()

    def __call__(self, x: torch.Tensor, position: torch.Tensor, seen: torch.Tensor) -> torch.Tensor:
        heads, width = self.cache.shape[2], x.shape[-1]
        projected = linear(rms_norm(x, [width]), self.qkv).view(3, 1, heads, 1, -1)
        self.cache.index_copy_(3, position, projected[1:])
        mixed = scaled_dot_product_attention(projected[0], self.cache[0], self.cache[1], seen)
        x = x + linear(mixed.reshape(1, width), self.out)
        gate, up = linear(rms_norm(x, [width]), self.gate_up).chunk(2, dim=-1)
        return x + linear(silu(gate) * up, self.down)


def captured(step: Step) -> Step:
    """Libraries set themselves up in a first pass, which a capture must not hold."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=side):
        out = step()

    def replay() -> torch.Tensor:
        graph.replay()
        return out

    return replay


@kgate.suite(
    name="eager-decode",
    sizes={
        "smoke": {"layers": 12, "heads": 2, "head_dim": 16, "context": 32},
        "full": {"layers": 24, "heads": 14, "head_dim": 64, "context": 1024},
    },
    cpu_check={"layers": 2},
)
def eager_decode(layers: int, heads: int, head_dim: int, context: int, device: str) -> Variants:
    """a decode step launched kernel by kernel, against one CUDA graph"""
    stack = [Layer(heads, head_dim, context, device) for _ in range(layers)]
    token = torch.randn(1, heads * head_dim, device=device).bfloat16()
    # The position is a tensor, so that one graph serves every step.
    position = torch.tensor([context // 2], device=device)
    places = torch.arange(context, device=device)

    def step() -> torch.Tensor:
        seen = torch.where(places <= position, 0.0, -torch.inf).bfloat16().view(1, 1, 1, context)
        x = token
        for layer in stack:
            x = layer(x, position, seen)
        return x

    return {"baseline": step, "optimized": captured(step) if device == "cuda" else step}
