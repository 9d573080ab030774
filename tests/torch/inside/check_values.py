"""Small tensors have their true values in a dry run, and no unknown value passes for one."""

import copy
import ctypes
import inspect
import io
import logging
import os
import pickle
import runpy
import threading

import kgate
import numpy as np
import pytest
import torch
import torch.nn.functional as F

LARGE = 70_000
pytestmark = pytest.mark.filterwarnings("ignore:a GPU's counts may differ")


def known(*values):
    return torch.tensor(values or (3, 1, 0, 2), device="cuda")


def unknown():
    return torch.ones(LARGE, device="cuda", dtype=torch.long).cumsum(0)[:4]


def overwritten_through_a_view():
    x = known()
    x.view(2, 2)[:, 1] = unknown()[:2]
    return x


def added_in_place():
    return known().add_(unknown())


def in_reused_memory():
    address = known().data_ptr()
    x = torch.ones(4, LARGE, device="cuda", dtype=torch.long).sum(1)
    return x if x.data_ptr() == address else unknown()


def through_the_host():
    return (unknown().cpu() + 1).cuda()


def through_pinned_memory():
    pinned = torch.zeros(4, dtype=torch.long).pin_memory()
    pinned.copy_(unknown(), non_blocking=True)
    return pinned[:2]


def running_statistics():
    norm = torch.nn.BatchNorm1d(2).cuda()
    norm(torch.ones(LARGE, 2, device="cuda"))
    return norm.running_mean


def from_another_thread():
    x = known()
    thread = threading.Thread(target=x.copy_, args=(unknown(),))
    thread.start()
    thread.join()
    return x


def from_a_graph():
    x, y = known(), known()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y.copy_(x + 1)
    x.copy_(unknown())
    graph.replay()
    return y


def from_a_launch_outside_pytorch():
    x = known()
    ctypes.CDLL(None).cudaMemset(ctypes.c_void_p(x.data_ptr()), 0, ctypes.c_size_t(8))
    return x


def written_by_an_extension():
    library = torch.library.Library("check", "FRAGMENT")
    library.define("scribble(Tensor(a!) x) -> ()")
    launch = ctypes.CDLL(None).cudaMemset
    library.impl("scribble", lambda x: launch(ctypes.c_void_p(x.data_ptr()), 0, 8) or None, "CUDA")
    x, other = known(), known()
    torch.ops.check.scribble(x)
    with kgate.count() as counted:
        other.cpu()
    assert counted.metrics["unknown_reads"] == 0
    return x


def gradient():
    weight = torch.ones(4, device="cuda", requires_grad=True)
    (weight * unknown()).sum().backward()
    return weight.grad


UNKNOWN = {
    "large": unknown,
    "random": lambda: torch.rand(4, device="cuda"),
    "dropout": lambda: F.dropout(known().float()),
    "shuffled": lambda: known()[torch.randperm(4, device="cuda")],
    "copied on the host": lambda: copy.deepcopy(unknown().cpu()),
    "sparse": lambda: unknown().float().to_sparse().to_dense(),
    **{
        make.__name__: make
        for make in (
            overwritten_through_a_view,
            added_in_place,
            in_reused_memory,
            through_the_host,
            through_pinned_memory,
            running_statistics,
            from_another_thread,
            from_a_graph,
            from_a_launch_outside_pytorch,
            written_by_an_extension,
            gradient,
        )
    },
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_a_branch_on_an_unknown_value_is_a_guess(name):
    x = UNKNOWN[name]()
    with kgate.count() as counted:
        line = inspect.currentframe().f_lineno + 1
        if x.sum() > 0:
            pass
    assert counted.guesses == [f"check_values.py:{line}"]


def in_a_large_buffer(x):
    buffer = torch.zeros(LARGE, dtype=x.dtype, device=x.device)
    buffer[10:14] = x
    return buffer[10:14] * 2


def by_columns(x):
    table = torch.empty(4, 2, dtype=x.dtype, device=x.device)
    table[:, 0], table[:, 1] = x, x + 1
    return table


def attention(x):
    q = (x.repeat(16).view(1, 1, 8, 8) / 4).half().requires_grad_()
    out = F.scaled_dot_product_attention(q, q, q, is_causal=True)
    out.square().sum().backward()
    return torch.cat([out.detach(), q.grad / 8])


def training(x):
    torch.manual_seed(1)
    layers = torch.nn.Conv2d(1, 2, 1), torch.nn.BatchNorm2d(2), torch.nn.Flatten()
    model = torch.nn.Sequential(*layers).to(x.device)
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.5)
    for _ in range(2):
        loss = F.cross_entropy(model(x.view(2, 1, 2, 1).float()), x[:2])
        loss.backward()
        optimizer.step()
    return torch.cat([loss.detach()[None], model[1].running_mean, model[1].weight.detach()])


COMPUTED = {
    "arithmetic": lambda x: (1 - x * 2.5) % 2,
    "types": lambda x: torch.where(x > 0, 0.1, x.half()).fmod(0.07),
    "mask": lambda x: x[x > 0],
    "no element": lambda x: x[x > 9],
    "nonzero": lambda x: x.view(2, 2).nonzero(),
    "masked_select": lambda x: x.masked_select(x != 1),
    "assigned by mask": lambda x: x.index_put_((x > 1,), x[:2] + 5),
    "repeat_interleave": lambda x: x.repeat_interleave(x),
    "unique": lambda x: torch.cat((x // 2).unique(return_counts=True)),
    "unique_consecutive": lambda x: (x > 0).long().unique_consecutive(),
    "equal": lambda x: x * torch.equal(x, x + 0) + torch.equal(x, x + 1) + x.allclose(x),
    "resized": lambda x: x.resize_(2000)[:4],
    "slow convolution": lambda x: torch._C._nn.slow_conv_dilated2d(
        x.view(1, 1, 2, 2).float(), x[:1].view(1, 1, 1, 1).float(), (1, 1)
    ),
    "bincount": lambda x: x.bincount(),
    "sort": lambda x: torch.stack(x.sort()),
    "in place": lambda x: x.index_add_(0, x.clone(), x.clone()).cumsum_(0),
    "out": lambda x: torch.add(x, x, out=x.new_empty(0)),
    "product": lambda x: torch.addmm(*[x.view(2, 2).float()] * 3),
    "factories": lambda x: torch.eye(4, device=x.device) + torch.arange(4, device=x.device),
    "complex": lambda x: torch.view_as_real((x * 1j).conj() * 2),
    "numbers on the device": lambda x: 2.0**x + torch.isin(2.5, x),
    "searchsorted": lambda x: torch.searchsorted(x.sort()[0].float(), 1.5),
    **{f.__name__: f for f in (in_a_large_buffer, by_columns, attention, training)},
}


@pytest.mark.parametrize("name", COMPUTED)
def test_small_tensors_have_the_values_of_a_cpu(name):
    expected = COMPUTED[name](known().cpu())
    with kgate.count() as counted:
        found = COMPUTED[name](known()).cpu()
    assert (counted.metrics["unknown_reads"], counted.guesses) == (0, [])
    tolerance = {"atol": 4e-3, "rtol": 4e-3} if found.dtype == torch.half else {}
    torch.testing.assert_close(found, expected, **tolerance)


def test_a_known_mask_sizes_a_large_tensor():
    with kgate.count() as counted:
        rows = torch.ones(4, LARGE, device="cuda")[known() > 0]
    assert rows.shape == (3, LARGE)
    assert (counted.metrics["d2h_copies"], counted.metrics["unknown_reads"]) == (1, 0)


def test_a_graph_computes_at_each_replay_and_not_at_capture():
    x, old = known(), known(0, 0, 0, 0)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        old.copy_(x)
        x.copy_(x + 1)
    with kgate.count() as counted:
        seen = [x.tolist()]
        graph.replay()
        graph.replay()
        seen += [old.tolist(), x.tolist()]
    assert seen == [[3, 1, 0, 2], [4, 2, 1, 3], [5, 3, 2, 4]]
    assert counted.metrics["unknown_reads"] == 0


USES = {
    "mask": lambda x: known()[x > 0],
    "size": lambda x: torch.zeros(x[0]),
    "slice": lambda x: known()[: x[0]],
    "item": lambda x: range(x[0].item()),
    "tolist": lambda x: known().split([*x.tolist()[:0], 4]),
    "cpu": lambda x: [1, 2][x.cpu()[0]],
    "host mask": lambda x: torch.ones(4)[x.cpu() > 0],
    "numpy": lambda x: np.ones(4)[x.cpu().numpy() > 0],
    "asarray": lambda x: np.nonzero(x.cpu()),
    "shared array": lambda x: torch.from_numpy(np.zeros(4, np.int64)).copy_(x),
    "unique": lambda x: x.unique(),
    "repeats": lambda x: known().repeat_interleave(x),
    "equal": lambda x: torch.equal(x, known()),
    "dlpack": lambda x: np.from_dlpack(x.cpu()),
    "another process": lambda x: x.cpu().share_memory_(),
    "searched text": lambda x: "nan" in str(x) and print(),
    "parsed text": lambda x: range(int(f"{x[0]:d}")),
    "split points": lambda x: known().tensor_split(x.cpu()),
}


@pytest.mark.parametrize("name", USES)
def test_each_use_as_a_size_or_an_index_is_a_guess(name):
    with kgate.count() as counted:
        USES[name](unknown())
    assert counted.guesses == [f"check_values.py:{USES[name].__code__.co_firstlineno}"]
    assert counted.metrics["unknown_reads"] >= 1


def test_a_logged_loss_is_a_read_and_no_guess(caplog):
    loss = unknown().float().mean()
    with kgate.count() as counted, torch.device("cuda"):
        print(loss.item(), f"{loss:.2f}", float(loss), loss.tolist(), loss.cpu().numpy())
        logging.warning("%f", loss)
    assert counted.guesses == []
    assert counted.metrics["unknown_reads"] == counted.metrics["d2h_copies"] >= 6
    with kgate.count() as counted:
        print(loss, unknown())
    assert counted.guesses == []


def test_random_numbers_on_the_device_leave_those_of_the_host_alone():
    torch.manual_seed(5)
    expected = torch.rand(3)
    torch.manual_seed(5)
    torch.rand(8, device="cuda")
    assert torch.equal(torch.rand(3), expected)


def through_a_file(x):
    file = io.BytesIO()
    torch.save(x, file)
    return torch.load(io.BytesIO(file.getvalue()))


def test_a_library_function_that_runs_a_model_is_no_tokenizer(tmp_path):
    module = tmp_path / "site-packages" / "speech.py"
    module.parent.mkdir()
    module.write_text(
        "def decode(x, weight=None):\n"
        "    x = x if weight is None else x @ weight\n"
        "    return 'yes' if x.sum().item() > 0 else 'no'\n"
    )
    decode = runpy.run_path(str(module))["decode"]
    x, weight = unknown().float(), torch.ones(4, 4).cuda()
    with kgate.count() as tokenizer:
        print(decode(x))
    with kgate.count() as model:
        print(decode(x, weight))
    assert (len(tokenizer.guesses), len(model.guesses)) == (0, 1)


def test_each_thread_after_another_finds_the_same_workspace():
    x = torch.ones(8, 8).cuda()
    allocated = set()
    for _ in range(40):
        thread = threading.Thread(target=torch.mm, args=(x, x))
        thread.start()
        thread.join()
        assert str(thread.native_id) not in os.listdir("/proc/self/task")
        allocated.add(torch.cuda.memory_allocated())
    assert len(allocated) == 1


def test_a_saved_value_is_as_well_known_when_it_is_loaded():
    """Last, since no tensor that is loaded after these is trusted."""
    with kgate.count() as counted:
        assert through_a_file(known()).sum() == 6
        through_a_file(unknown())
    assert counted.guesses == []
    for load in (through_a_file, lambda x: pickle.loads(pickle.dumps(x.cpu()))):
        with kgate.count() as counted:
            range(load(unknown())[0])
        assert len(counted.guesses) == 1
