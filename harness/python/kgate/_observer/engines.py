"""Values that a serving engine's own kernels would write, and without which it waits for ever."""

import functools
from types import ModuleType
from typing import Any

import torch

from .. import _imports
from . import memory, steps, values


def _tell_sampled(output: Any, batch: Any) -> None:
    """vLLM samples one token for each request whose prompt is all in."""
    lengths = batch.num_computed_tokens_np + batch.num_scheduled_tokens
    sampled = lengths >= batch.prefill_len_np
    place = memory.Place(output.num_sampled)
    with steps.computing():
        place.on_cpu().copy_(torch.from_numpy(sampled))
    place.mark(memory.ESTIMATED)


def _watch_sampler(module: ModuleType) -> None:
    sample = module.Sampler.__call__

    @functools.wraps(sample)
    def sample_and_tell(
        sampler: Any, logits: Any, input_batch: Any, *rest: Any, **named: Any
    ) -> Any:
        output = sample(sampler, logits, input_batch, *rest, **named)
        try:
            _tell_sampled(output, input_batch)
        except Exception:
            values.report_fault()
        return output

    module.Sampler.__call__ = sample_and_tell


def install() -> None:
    _imports.after("vllm.v1.worker.gpu.sample.sampler", _watch_sampler)
