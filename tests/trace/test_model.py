"""The tree of ranges, own work, shapes, surroundings and origins."""

import random

import pytest
from chrome_trace import Trace, imported, span, steps
from driver import result


def kernels(counts):
    return counts.get("kernels", 0)


def shapes(found):
    return [(kernels(shape["counts"]), shape["instances"]) for shape in found]


def loop(inside, between=(), before=0, after=0):
    """A step for each number of `inside`, and so many kernels around the steps."""
    trace, now = Trace(), 0
    gaps = [*between, *[0] * (len(inside) - 1 - len(between)), after]
    for number, (count, gap) in enumerate([(0, before), *zip(inside, gaps, strict=True)]):
        if number:
            trace.range(f"ProfilerStep#{number}", now, 5 * count + 1)
        for i in range(count + gap):
            trace.kernel("k", now + 5 * i + 2 * (i >= count))
        now += 5 * (count + gap) + 10
    return trace


def test_the_subject_says_how_it_was_counted(kgate):
    trace = steps(3).range("b", 400, 1).range("a", 402, 1)
    one = imported(kgate, trace, "--ignore", "b", "--ignore", "a", "--skip", "ProfilerStep:1")
    assert one["subjects"] == [
        {"name": "w", "kind": "workload", "step": "ProfilerStep", "ranks": None}
        | {"counting": "--skip ProfilerStep:1 --ignore a b"}
    ]
    plain = imported(kgate, Trace().range("r", 0, 1))["subjects"][0]
    assert (plain["step"], plain["counting"]) == (None, None)


def test_a_servers_step_is_its_decode(kgate):
    trace = Trace().range("step[EXTEND bs=1 toks=9]", 0, 5).range("step[DECODE bs=1]", 9, 5)
    assert imported(kgate, trace)["subjects"][0]["step"] == "step[DECODE bs=N]"


def test_the_parent_is_the_innermost_range_that_holds_every_instance(kgate):
    trace = Trace().range("a", 0, 50).range("x", 5, 30).range("deep", 10, 5).range("mixed", 20, 5)
    trace.range("b", 100, 50).range("x", 105, 30).range("deep", 110, 5).range("mixed", 140, 5)
    trace.range("worker", 120, 5, tid=101).range("overhang", 145, 20, tid=101)
    parents = {entry["name"]: entry["parent"] for entry in imported(kgate, trace)["results"]}
    assert parents == {
        "w": None, "w/a": "w", "w/b": "w", "w/x": "w", "w/deep": "w/x", "w/mixed": "w",
        "w/worker": "w/x", "w/overhang": "w",
    }  # fmt: skip


def test_own_work_and_unplaced_work_add_up_to_the_whole(kgate):
    trace = Trace().add(span("kernel", "earlier", 0, 1, 0, 7, correlation=900))
    trace.kernel("k", 2).range("outer", 10, 50).kernel("k", 11).range("inner", 20, 20)
    trace.kernel("k", 21).kernel("k", 25).kernel("k", 30)
    trace.add(span("kernel", "call was missed", 45, 1, 0, 7, correlation=901))
    run = imported(kgate, trace)
    assert [kernels(entry["own"]) for entry in run["results"]] == [2, 1, 3]
    assert kernels(result(run, "w")["unplaced"]) == 1
    assert "around" not in result(run, "w/outer")


def test_without_any_launch_no_work_is_set_aside(kgate):
    whole = result(
        imported(kgate, Trace().add(span("kernel", "k", 0, 1, 0, 7, correlation=1))), "w"
    )
    assert (kernels(whole["own"]), whole["unplaced"]) == (1, {})


def test_instances_with_the_same_counts_are_one_shape(kgate):
    found = result(imported(kgate, loop([9, 2, 2, 9, 2, 0])), "w/ProfilerStep")["shapes"]
    assert shapes(found) == [(9, 2), (2, 3), (0, 1)]
    assert [shape["first"] for shape in found] == [0, 1, 5]


def test_too_many_shapes_merge_by_size_before_they_merge_by_calls(kgate):
    trace = Trace()
    for number in range(200):
        now = 100 * number
        trace.range("step", now, 90).copy("HtoD (Pinned -> Device)", now + 1, 8 * (number + 1))
        for i in range(50 + (number == 77)):
            trace.kernel("k", now + 5 + i)
    step = result(imported(kgate, trace), "w/step")
    assert 16 < len(step["shapes"]) <= 32 and (51, 1) in shapes(step["shapes"])
    assert sum(shape["instances"] for shape in step["shapes"]) == 200
    assert max(shape["counts"]["h2d_bytes"] for shape in step["shapes"]) == 1600
    assert step["per_instance"]["h2d_bytes"] == {"min": 8, "median": 804, "max": 1600}


@pytest.mark.parametrize("seed", range(3))
def test_the_work_around_a_range_is_told_gap_by_gap(kgate, seed):
    chance = random.Random(seed)
    between = [chance.choice([0, 1, 70, 300]) for _ in range(9)]
    before, after = chance.randrange(400), chance.randrange(400)
    trace = loop([chance.randrange(90) for _ in range(10)], between, before, after)
    around = result(imported(kgate, trace), "w/ProfilerStep")["around"]
    assert (kernels(around["before"]), kernels(around["after"])) == (before, after)
    assert shapes(around["between"]) == [(n, between.count(n)) for n in dict.fromkeys(between)]


def test_another_process_is_around_a_range_only_while_it_keeps_clear(kgate):
    early = steps(2).kernel("k", -20, pid=200, tid=200)
    assert kernels(result(imported(kgate, early), "w/ProfilerStep")["around"]["before"]) == 1
    beside = steps(2).kernel("k", 50, pid=200, tid=200)
    assert "around" not in result(imported(kgate, beside), "w/ProfilerStep")


def test_work_belongs_to_the_innermost_operator_and_line_of_the_users(kgate):
    trace = Trace()
    frames = ["main.py(3): <module>", "net.py(88): forward", "/v/site-packages/timm/a.py(5): f"]
    frames += ["torch/nn/linear.py(9): forward", "<built-in function linear>"]
    for depth, name in enumerate(frames):
        trace.add(span("python_function", name, depth, 100 - 10 * depth))
    trace.op("aten::linear", 10, 30).op("aten::addmm", 11, 9).kernel("gemm", 12, dur=7)
    trace.kernel("bias", 25).kernel("bare", 95)
    imported(kgate, trace)

    def rows(by, detail):
        return [
            (r["name"], r["kernels"], r[detail]) for r in kgate.json("show", "--by", by)["rows"]
        ]

    assert rows("operator", "source") == [
        ("aten::addmm", 1, "net.py:88"),
        ("aten::linear", 1, "net.py:88"),
        ("(no operator)", 1, "main.py:3"),
    ]
    assert rows("source", "operator") == [("net.py:88", 2, "aten::addmm"), ("main.py:3", 1, None)]


def launches(*recorded, stream=7):
    trace = Trace()
    for i, has_record in enumerate(recorded):
        trace.call("cudaLaunchKernel", 10 * i)
        if has_record:
            trace.add(span("kernel", "k", 10 * i + 2, 2, 0, stream, correlation=trace.correlation))
    return trace


def backlog():
    """One stream is still busy as the trace ends, so its second kernel never shows."""
    trace = Trace().kernel("long", 0, dur=500).call("cudaLaunchKernel", 10)
    trace.call("cudaLaunchKernel", 20)
    return trace.add(span("kernel", "k", 22, 2, 0, 8, correlation=trace.correlation))


@pytest.mark.parametrize(
    "trace, complete",
    [
        (launches(1, 0, 1), False),
        (launches(0, 1, 1), False),
        (launches(1, 1, 0).call("cudaStreamSynchronize", 30), False),
        (launches(1, 1, 0), True),
        (
            launches(1, 0, 1).call("cudaStreamBeginCapture", 8).call("cudaStreamEndCapture", 15),
            True,
        ),
        (launches(0, 0, 1).call("cudaStreamEndCapture", 15), True),
        (backlog(), True),
        (backlog().call("cudaStreamSynchronize", 30, 5), True),
        (backlog().call("cudaStreamSynchronize", 30, 600), False),
        (backlog().call("cudaDeviceSynchronize", 30, 600), False),
    ],
)
def test_a_launch_without_its_kernel_is_a_loss_once_it_must_have_run(kgate, trace, complete):
    assert imported(kgate, trace)["complete"] == complete
