"""kgate.count() on real PyTorch."""

import inspect
import threading

import kgate
import pytest
import torch


def next_line():
    return f"check_count.py:{inspect.currentframe().f_back.f_lineno + 1}"


@pytest.fixture
def x():
    return torch.ones(8, 8, device="cuda")


def test_a_block_has_metrics_kernels_operators_and_lines(x):
    with kgate.count() as counted:
        product = next_line()
        y = x @ x + 1
        read = next_line()
        y[0, 0].item()
    assert {m: counted.metrics[m] for m in ("kernels", "library_calls", "flops", "d2h_bytes")} == {
        "kernels": 2,
        "library_calls": 1,
        "flops": 2 * 8**3,
        "d2h_bytes": 4,
    }
    assert not [name for name in counted.metrics if name.endswith("_ns")]
    assert sum(counted.kernels.values()) == 2
    assert (
        counted.operators["aten::mm"]["kernels"] == counted.operators["aten::add"]["kernels"] == 1
    )
    assert counted.lines[product]["kernels"] == 2
    assert counted.lines[read]["host_syncs"] == 1
    assert "Dry run of NVIDIA H100" in str(counted)
    assert [read, "aten::_local_scalar_dense", "0", "1", "1"] in map(
        str.split, str(counted).split("\n")
    )
    assert f">{read}</td>" in counted._repr_html_()


def test_blocks_nest_and_repeat(x):
    for _ in range(3):
        with kgate.count() as outer:
            x.neg()
            with kgate.count() as inner:
                x.neg().neg()
            with kgate.count() as empty:
                pass
            x.neg()
        assert [block.metrics["kernels"] for block in (outer, inner, empty)] == [4, 2, 0]


def test_a_block_that_allocates_nothing_still_holds_memory(x):
    with kgate.count() as counted:
        x.neg_()
    assert counted.metrics["peak_memory_bytes"] == torch.cuda.memory_reserved() > 0


def test_there_are_no_counts_before_the_end_or_after_an_exception(x):
    with pytest.raises(KeyError), kgate.count() as counted:
        with pytest.raises(kgate.Error, match="until the block has ended"):
            _ = counted.metrics
        raise KeyError
    with pytest.raises(kgate.Error):
        _ = counted.kernels


def test_other_threads_count(x):
    with kgate.count() as counted:
        thread = threading.Thread(target=x.neg)
        thread.start()
        thread.join()
    assert counted.operators["aten::neg"]["kernels"] == 1


def test_waits_and_replays_have_their_line(x):
    graph, event = torch.cuda.CUDAGraph(), torch.cuda.Event()
    with torch.cuda.graph(graph):
        x.neg().neg()
    event.record()
    with kgate.count() as counted:
        waits = next_line()
        _ = torch.cuda.synchronize(), torch.cuda.current_stream().synchronize(), event.synchronize()
        replay = next_line()
        graph.replay()
    assert counted.lines[waits]["host_syncs"] == 3
    assert counted.lines[replay]["graph_launches"] == 1


def test_backward_work_has_the_line_of_its_forward_operator(x):
    weight = x.clone().requires_grad_()
    product = next_line()
    y = x @ weight
    sine = next_line()
    y = y.sin()
    loss = y.sum()
    with kgate.count() as counted:
        loss.backward()
    assert counted.lines[product]["library_calls"] == 1
    assert counted.lines[sine]["kernels"] == 2
    assert (
        sum(line.get("kernels", 0) for line in counted.lines.values()) == counted.metrics["kernels"]
    )


def test_an_operator_defined_later_is_seen(x):
    @torch.library.custom_op("check::twice", mutates_args=())
    def twice(x: torch.Tensor) -> torch.Tensor:
        return x * 2

    with kgate.count() as counted:
        doubled = twice(x).sum().item()
    assert doubled == 128
    assert "check::twice" in counted.operators
    assert counted.metrics["unknown_reads"] == 0


def test_errors_keep_their_type(x):
    with pytest.raises(torch.OutOfMemoryError):
        x[0, :1].expand(10**11) + 1
    with pytest.raises(IndexError):
        x.sum(5)


def test_a_dispatch_mode_of_the_program_sees_only_the_programs_operators(x):
    from torch.utils.flop_counter import FlopCounterMode

    with kgate.count() as counted, FlopCounterMode(display=False) as mode:
        x @ x
    assert mode.get_total_flops() == counted.metrics["flops"] == 2 * 8**3


def test_a_guess_warns():
    with pytest.warns(UserWarning, match="check_count.py.*never computed"), kgate.count():
        range(int(torch.rand((), device="cuda")))


def test_another_device_cannot_be_started():
    kgate.start("dry:h100")
    with pytest.raises(kgate.Error, match="already counts on dry:h100"):
        kgate.start("dry:a100")
    with pytest.raises(kgate.Error, match="cannot change to 'all'"):
        kgate.start(values="all")
