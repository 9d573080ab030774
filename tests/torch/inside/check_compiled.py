"""Values and counts under torch.compile and Triton."""

import kgate
import pytest
import torch
import triton
import triton.language as tl


@triton.jit
def increment(pointer, size: tl.constexpr):
    at = pointer + tl.arange(0, size)
    tl.store(at, tl.load(at) + 1)


def unknown_reads(tensor):
    with kgate.count() as counted:
        tensor.cpu()
    return counted.metrics["unknown_reads"]


def test_a_compiled_function_is_one_kernel_that_leaves_its_inputs_known():
    fused = torch.compile(lambda x: (x.sin() + 1).cos())
    x = torch.ones(64, device="cuda")
    with kgate.count() as first:
        fused(x)
    with kgate.count() as second:
        y = fused(x)
    assert (first.metrics["compilations"], second.metrics["compilations"]) == (1, 0)
    assert (second.metrics["kernels"], second.metrics["compiled_regions"]) == (1, 1)
    assert [line.partition(":")[0] for line in second.lines] == ["check_compiled.py"]
    assert (unknown_reads(x), unknown_reads(y)) == (0, 1)


def test_what_a_triton_kernel_writes_is_unknown():
    x, other = torch.ones(16, device="cuda"), torch.ones(16, device="cuda")
    with kgate.count() as counted:
        increment[(1,)](x, 16)
    assert counted.operators["increment"]["kernels"] == 1
    assert (unknown_reads(other), unknown_reads(x)) == (0, 1)


def test_a_read_at_a_graph_break_is_followed():
    def logged(x):
        print(x.sum().item())
        return x + 1

    def branching(x):
        return x + 1 if x.sum() > 0 else x

    x = torch.rand(8, device="cuda")
    with kgate.count() as counted:
        torch.compile(logged, backend="eager")(x)
    assert (counted.metrics["unknown_reads"], counted.guesses) == (1, [])
    with pytest.warns(UserWarning), kgate.count() as counted:
        torch.compile(branching, backend="eager")(x)
    assert counted.guesses == [f"check_compiled.py:{branching.__code__.co_firstlineno + 1}"]
