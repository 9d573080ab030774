"""What PyTorch asks of cuBLAS, cuDNN and NCCL."""

import json

from driver import result
from torch_runs import record, torch_python


def test_flops_are_those_that_pytorch_counts(kgate):
    run = record(kgate, "library_layers.py", "flops.json")

    def counts(name, *metrics):
        return tuple(result(run, f"library_layers/{name}")["metrics"][each] for each in metrics)

    theirs = json.loads((kgate.folder / "flops.json").read_text())
    assert len(theirs) == 9 and all(theirs.values())
    assert {name: counts(name, "flops")[0] for name in theirs} == theirs
    assert counts("conv", "library_calls", "channels_first_convs") == (3, 3)
    assert counts("conv channels last", "library_calls", "channels_first_convs") == (3, 0)
    assert counts("attention", "library_calls", "fp32_flops") == (2, 0)
    assert counts("batch norm", "library_calls", "flops") == (2, 0)
    assert counts("gru", "library_calls", "flops") == (3, 3 * 2 * 5 * 3 * 96 * (24 + 3 * 32))

    # The FP32 layer spares its casts, so only the type of its FLOPs shows that it is slower.
    assert counts("one fp32 layer", "kernels") < counts("autocast", "kernels")
    assert counts("autocast", "fp32_flops") == (0,)
    assert counts("one fp32 layer", "fp32_flops") == (2 * 16 * 64 * 64,)


def test_torchrun_gives_each_rank_its_collectives(kgate):
    torchrun = [torch_python(), "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    run = record(kgate, "data_parallel.py", python=torchrun, options=["--gpus", 2])
    assert run["complete"] and run["guesses"] == []
    found = {
        (entry["name"].removeprefix("data_parallel/"), entry["rank"]): entry["metrics"]
        for entry in run["results"]
    }
    gradient_bytes, batch_bytes = 4 * 512 * 512, 4 * 256 * 512
    for rank in (0, 1):
        step, gather = found["step", rank], found["gather", rank]
        assert (step["collectives"], step["collective_bytes"]) == (2, 2 * gradient_bytes)
        assert (gather["collectives"], gather["collective_bytes"]) == (1, 2 * batch_bytes)
