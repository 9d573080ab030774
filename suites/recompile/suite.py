"""Serving requests of ever new lengths from a compiled block. See README.md."""

import itertools
import types
from collections.abc import Callable

import kgate
import torch
from kgate.suites import Variants
from torch.nn.functional import gelu, layer_norm, linear

# Past its limit PyTorch stops compiling and runs eagerly, which would end the experiment early.
torch._dynamo.config.cache_size_limit = torch._dynamo.config.accumulated_cache_size_limit = 1 << 20
MOST_REQUESTS = 512


def block(x: torch.Tensor, up: torch.Tensor, down: torch.Tensor) -> torch.Tensor:
    return x + linear(gelu(linear(layer_norm(x, x.shape[-1:]), up)), down)


@kgate.suite(
    name="recompile",
    sizes={
        "smoke": {"width": 32, "shortest": 5, "backend": "aot_eager"},
        "full": {"width": 1024, "shortest": 100, "backend": "inductor"},
    },
    cpu_check={"backend": "aot_eager"},
    warm_ups=2,
)
def recompile(width: int, shortest: int, backend: str, device: str) -> Variants:
    """compiling again for each new length, against dynamic shapes"""
    up = (torch.randn(4 * width, width, device=device) / width**0.5).bfloat16()
    down = (torch.randn(width, 4 * width, device=device) / (4 * width) ** 0.5).bfloat16()
    tokens = torch.randn(shortest + MOST_REQUESTS, width, device=device).bfloat16()

    def server(dynamic_length: bool) -> Callable[[], torch.Tensor]:
        # Compiled code is kept with a function's code object, so each variant needs its own.
        own = types.FunctionType(block.__code__.replace(), block.__globals__)
        compiled = torch.compile(own, backend=backend, dynamic=False)
        lengths = itertools.cycle(range(shortest, shortest + MOST_REQUESTS))

        def serve() -> torch.Tensor:
            request = tokens[: next(lengths)].detach()
            if dynamic_length:
                torch._dynamo.mark_dynamic(request, 0)
            answer: torch.Tensor = compiled(request, up, down)
            return answer

        return serve

    return {"baseline": server(dynamic_length=False), "optimized": server(dynamic_length=True)}
