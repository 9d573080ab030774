"""Where a GPU's time went, and which rank the others wait for."""

import random

import pytest
from chrome_trace import Trace, imported, span
from driver import result


def run_on(trace, stream, name, launch, start, dur, cat="kernel", device=0):
    trace.call("cudaLaunchKernel" if cat == "kernel" else "cudaMemsetAsync", launch, 0.5)
    trace.add(span(cat, name, start, dur, device, stream, correlation=trace.correlation))


@pytest.mark.parametrize("seed", range(5))
def test_each_microsecond_is_charged_once(kgate, seed):
    chance = random.Random(seed)
    trace = Trace().range("r", 20, 20)
    ran = []
    for launch in range(60):
        name = chance.choice(["gemm", "gemm", "ncclDevKernel", "Memset"])
        start, dur, gpu = 100 + chance.randrange(900), chance.randrange(1, 60), launch % 2
        run_on(
            trace,
            launch,
            name,
            launch,
            start,
            dur,
            "gpu_memset" if name == "Memset" else "kernel",
            gpu,
        )
        ran.append((20 <= launch < 40, gpu, name, set(range(start, start + dur))))
    run = imported(kgate, trace)
    for entry in run["results"]:
        totals = dict.fromkeys(["gpu_busy_ns", "gpu_idle_ns", "comm_time_ns", "comm_exposed_ns"], 0)
        for gpu, account in enumerate(entry["accounts"]):
            own = [
                (n, t) for inside, g, n, t in ran if g == gpu and (inside or entry["name"] == "w")
            ]
            gemm, nccl, memset = (
                set().union(*(t for n, t in own if n == name))
                for name in ("gemm", "ncclDevKernel", "Memset")
            )
            busy = gemm | nccl | memset
            whole = max(busy) + 1 - min(busy)
            parts = {name: ns / 1000 for name, ns in account["parts_ns"].items()}
            assert sum(parts.values()) == whole and min(parts.values()) >= 0
            right = [len(gemm), len(nccl - gemm), len(memset - gemm - nccl)]
            assert [parts[name] for name in ("compute", "communication", "copies")] == right
            for name, us in zip(
                totals, (len(busy), whole - len(busy), len(nccl), right[1]), strict=True
            ):
                totals[name] += 1000 * us
        assert {name: entry["metrics"][name] for name in totals} == totals


def test_a_gap_that_other_work_fills_is_not_the_hosts(kgate):
    trace = Trace().range("r", 10, 200)
    run_on(trace, 8, "other", 0, 30, 40)
    run_on(trace, 7, "first", 11, 15, 5)
    run_on(trace, 7, "second", 99, 100, 5)
    parts = result(imported(kgate, trace), "w/r")["accounts"][0]["parts_ns"]
    assert {name: ns for name, ns in parts.items() if ns} == {
        "compute": 10_000, "elsewhere": 40_000, "launch": 40_000,
    }  # fmt: skip


def test_net_latency_leaves_out_the_queue(kgate):
    trace = Trace()
    for step in range(9):
        trace.range("step", 10 * step, 8)
        run_on(trace, 7, "k", 10 * step + 1, 100 * step + 2, 100)
    step = result(imported(kgate, trace), "w/step")["metrics"]
    assert (step["latency_ns"], step["net_latency_ns"]) == (462_000, 100_000)


@pytest.mark.parametrize("name, awaited", [("ncclAllReduce", 2), ("gemm", 1)])
def test_the_awaited_rank_is_the_last_at_a_collective_or_else_the_slowest(kgate, name, awaited):
    files = []
    for rank, dur in enumerate([50, 90, 20]):
        trace = Trace(distributedInfo={"rank": rank})
        for start in 5000 * rank, 5000 * rank + 200:
            trace.range("step", start, 5).kernel(name, start + 1, dur)
        files.append(kgate.write(f"{rank}.json", trace.text()))
    run = kgate.json("import", "--name", "w", *files)
    total = next(e for e in run["results"] if (e["name"], e["rank"]) == ("w/step", None))
    assert (total["awaited_rank"], total["metrics"]["rank_skew_ns"]) == (awaited, 140_000)
    assert f"wait for rank {awaited}" in kgate("show", "--range", "step").stdout
