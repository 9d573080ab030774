"""CPU versions of the common operators that PyTorch has only for CUDA.

Each takes the arguments by name and gives the leading results. The others stay unknown.
"""

from collections.abc import Callable
from typing import Any

import torch

Arguments = dict[str, Any]
Results = tuple[torch.Tensor | None, ...]

# What one CUDA kernel leaves for another. The substitutes work it out again.
UNUSED = {"out", "logsumexp", "philox_seed", "philox_offset", "cum_seq_q", "cum_seq_k"}
UNUSED |= {"reserveSpace"}


class _Attention:
    def __init__(self, given: Arguments) -> None:
        self.query = given["query"].float()
        self.group = self.query.shape[1] // given["key"].shape[1]
        self.key = given["key"].float().repeat_interleave(self.group, 1)
        self.value = given["value"].float().repeat_interleave(self.group, 1)
        self.scale = given.get("scale") or self.query.shape[-1] ** -0.5
        scores = self.query @ self.key.mT * self.scale
        if given.get("attn_bias") is not None:
            scores += given["attn_bias"]
        if given.get("is_causal"):
            scores += torch.full(scores.shape[-2:], -torch.inf).triu(1)
        self.weights = scores.softmax(-1).nan_to_num()
        # The backward pass has to drop the same weights.
        dropped = given.get("dropout_p", 0.0)
        draws = torch.rand(scores.shape, generator=torch.Generator().manual_seed(0))
        self.kept = (draws >= dropped) / (1 - dropped)


def _attention(given: Arguments) -> Results:
    attention = _Attention(given)
    return ((attention.weights * attention.kept) @ attention.value,)


def _attention_backward(given: Arguments) -> Results:
    a = _Attention(given)
    of_output = given["grad_out" if "grad_out" in given else "grad_out_"].float()
    of_weights = of_output @ a.value.mT * a.kept
    of_scores = a.weights * (of_weights - (of_weights * a.weights).sum(-1, keepdim=True))
    of_key = of_scores.mT @ a.query * a.scale
    of_value = (a.weights * a.kept).mT @ of_output
    by_group = (gradient.unflatten(1, (-1, a.group)).sum(2) for gradient in (of_key, of_value))
    return (of_scores @ a.key * a.scale, *by_group, of_scores)


def _batch_norm(given: Arguments) -> Results:
    return tuple(torch.native_batch_norm(*given.values()))


def _batch_norm_backward(given: Arguments) -> Results:
    names = ("grad_output", "input", "weight", "running_mean", "running_var", "save_mean")
    tensors = [given[name] for name in (*names, "save_var")]
    backward = torch.ops.aten.native_batch_norm_backward
    return tuple(backward(*tensors, True, given["epsilon"], [True] * 3))


# On a CPU, a softmax cannot change the type as it goes.
def _softmax(forward: Callable[..., torch.Tensor]) -> Callable[[Arguments], Results]:
    def compute(given: Arguments) -> Results:
        dtype = torch.float32 if given["half_to_float"] else None
        return (forward(given["self"], given["dim"], dtype),)

    return compute


def _softmax_backward(backward: Callable[..., torch.Tensor]) -> Callable[[Arguments], Results]:
    def compute(given: Arguments) -> Results:
        output = given["output"]
        return (backward(given["grad_output"], output, given["dim"], output.dtype),)

    return compute


TABLE: dict[str, Callable[[Arguments], Results]] = {
    "aten::cudnn_batch_norm": _batch_norm,
    "aten::cudnn_batch_norm_backward": _batch_norm_backward,
    "aten::_softmax": _softmax(torch.softmax),
    "aten::_log_softmax": _softmax(torch.log_softmax),
    "aten::_softmax_backward_data": _softmax_backward(torch._softmax_backward_data),
    "aten::_log_softmax_backward_data": _softmax_backward(torch._log_softmax_backward_data),
}
for _kind in ("flash", "efficient", "cudnn"):
    TABLE[f"aten::_scaled_dot_product_{_kind}_attention"] = _attention
    TABLE[f"aten::_scaled_dot_product_{_kind}_attention_backward"] = _attention_backward
