"""A gate passes only on figures that compare, and never fails the same code."""

import pytest
from gates import add_run, checks, import_steps, judge, only
from stores import Result

STEP = [("forward", ["gemm"]), ("loss", ["sum"])]
WORSE = [("forward", ["gemm"]), ("loss", ["sum", "any"])]
NO_RISE = "- {match: train/step, max_increase: {kernels: 0%}}"


@pytest.mark.parametrize(
    "option", ["--ignore loss", "--skip step:1", "--threads same", "--fold x=nothing"]
)
def test_other_counting_options_do_not_compare(kgate, option):
    import_steps(kgate, [STEP] * 3)
    kgate("accept")
    import_steps(kgate, [STEP] * 3, *option.split())
    assert f"counted with {option}, but" in only(judge(kgate, status=3), "unknown")["message"]
    judge(kgate, "--against", 1, rules=NO_RISE, status=3)
    assert f"counted with {option}, and" in kgate("accept", status=1).stdout
    kgate("accept", "--loosen", "--reason", "on purpose")
    judge(kgate, status=0)
    judge(kgate, 1, status=3)


def test_each_workload_of_a_group_keeps_its_options(kgate):
    for group in ([], ["--group", "night"]):
        import_steps(kgate, [STEP] * 3, "--ignore", "loss", *group, name="a")
        kgate("accept")
        import_steps(kgate, [STEP] * 3, *group, name="b")
        assert not kgate.json("accept")["changes"]
    assert {check["name"][0] for check in judge(kgate, status=0)["checks"]} == {"a", "b"}


def test_history_takes_only_nights_that_were_counted_alike(kgate):
    for _ in range(10):
        import_steps(kgate, [STEP], "--ignore", "loss")
    import_steps(kgate, [STEP])
    assert "too few nights" in only(judge(kgate, "--history", status=3), "warn")["message"]
    import_steps(kgate, [[*STEP, "more"]], "--ignore", "loss")
    assert judge(kgate, "--history", status=0)["suspect"]
    judge(kgate, "--history", "--confirm", 11, status=3)


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ({"size": "full"}, {}, 3),
        ({"device_kind": "cuda"}, {}, 3),
        ({"device_kind": "cuda", "device_name": "L40S"}, {"device_kind": "cuda"}, 3),
        ({"device_name": "Another CPU"}, {}, 0),
    ],
)
def test_an_unlike_reference_passes_nothing(kgate, before, after, status):
    rules = "- {match: a/v, max_increase: {kernels: 0%}}"
    add_run(kgate, {"a/v": {"kernels": 9}}, label="main", **before)
    add_run(kgate, {"a/v": {"kernels": 5}}, **after)
    judge(kgate, "--against", "main", rules=rules, status=status)
    judge(kgate, "--against", "latest", rules=rules, status=3)


def test_a_stale_or_lone_shard_does_not_pass(kgate):
    rules = "- {match: '*/v', max: {kernels: 1}}"
    add_run(kgate, {"a/v": {"kernels": 1}}, group="n", shard=(1, 2), commit="a" * 40)
    add_run(kgate, {"b/v": {"kernels": 1}}, group="n", shard=(2, 2), commit="a" * 7)
    judge(kgate, rules=rules, status=0)
    assert "pass: run 1 " in kgate("gate", "id:1", "--rules", "rules.yml").stdout
    add_run(kgate, {"a/v": {"kernels": 1}}, group="n", shard=(1, 2), commit="b" * 40)
    assert "more than one commit" in only(judge(kgate, rules=rules, status=3), "unknown")["message"]
    add_run(kgate, {"b/v": {"kernels": 1}}, shard=(2, 2))
    assert "id:4" in only(judge(kgate, rules=rules, status=3), "unknown")["message"]
    judge(kgate, "id:4", rules=rules, status=0)


def test_a_suite_that_was_accepted_may_not_be_skipped(kgate):
    add_run(kgate, [Result("a/v", {"kernels": 1}), Result("b", {}, state="skipped")])
    kgate("accept")
    judge(kgate, status=0)
    add_run(kgate, {"a/v": {"kernels": 1}, "b/v": {"kernels": 1}})
    kgate("accept")
    assert only(judge(kgate, 1, status=3), "unknown")["name"] == "b/v"
    assert not kgate.json("accept", 1)["changes"]


def import_training(kgate, steps, before=("setup",), step=STEP):
    import_steps(kgate, [[*before]], after=[("ProfilerStep", step)] * steps)


def test_another_number_of_steps_is_not_a_change(kgate):
    import_training(kgate, 3)
    kgate("accept")
    for steps in (2, 4):
        import_training(kgate, steps)
        assert judge(kgate, status=0)["notes"] == []
        judge(kgate, "--against", 1, rules=NO_RISE.replace("train/step", "train"), status=3)
        compared = kgate.json("compare", 1, "latest")
        assert {change["kind"] for change in compared["changes"]} <= {"unjudged"}
        assert "numbers of steps" in compared["warnings"][0]
    assert kgate.json("accept")["changes"] == []
    judge(kgate, 1, status=0)


def test_fewer_steps_hide_no_rise(kgate):
    import_training(kgate, 4)
    kgate("accept")
    import_training(kgate, 2, step=WORSE)
    assert "train/ProfilerStep" in {c["name"] for c in checks(judge(kgate, status=1), "fail")}
    import_training(kgate, 2, before=("setup", "more"))
    failed = {(c["name"], c["metric"]): c for c in checks(judge(kgate, status=1), "fail")}
    assert (failed["train", "kernels"]["value"], failed["train", "kernels"]["limit"]) == (2, 1)
    assert "train: kernels 1 -> 2 (+1) outside the steps" in kgate("accept", status=1).stdout
    assert "kernels (outside steps)" in kgate("compare", 1, 3).stdout


def test_only_a_declared_range_may_repeat(kgate):
    import_steps(kgate, [STEP] * 3)
    kgate("accept")
    import_steps(kgate, [STEP] * 4)
    assert {check["name"] for check in checks(judge(kgate, status=1), "fail")} == {"train"}
    kgate("accept", "--steps", "step", status=1)
    assert "no workload" in kgate.refuses("accept", "--steps", "stop")
    kgate("accept", 1, "--steps", "step")
    judge(kgate, status=0)


def test_the_innermost_range_leads(kgate):
    def step(*more):
        return [("forward", ["embed", ("block", ["gemm", ("norm", ["rms", *more])])]), STEP[1]]

    import_steps(kgate, [step()] * 2)
    kgate("accept")
    import_steps(kgate, [step("cast")] * 2)
    failed = [c for c in checks(judge(kgate, status=1), "fail") if c["metric"] == "kernels"]
    inside_out = ["norm", "block", "forward", "step"]
    assert [c["name"] for c in failed] == [*(f"train/{name}" for name in inside_out), "train"]
    assert [c["innermost"] for c in failed] == [None, *["train/norm"] * 4]
    for depth, check in enumerate(failed):
        assert [entry["name"] for entry in check["ranges"]] == inside_out[:depth]
    assert "FAIL train/step, around train/norm" in kgate("gate", status=1).stdout


def test_a_neighbour_is_not_listed_as_inside(kgate):
    import_steps(kgate, [STEP])
    kgate("accept")
    import_steps(kgate, [[("forward", ["gemm", "a", "b"]), WORSE[1]]])
    failed = {c["name"]: c for c in checks(judge(kgate, status=1), "fail")}
    assert failed["train/forward"]["ranges"] == failed["train/loss"]["ranges"] == []


def test_history_misses_a_vanished_result_for_one_night(kgate):
    steady = {"serve/chat": {"latency_ns": 5}, "serve/code": {"latency_ns": 7}}
    for night in range(21):
        rare = {"serve/collect": {"latency_ns": 1}} if night % 2 == 0 else {}
        add_run(kgate, steady | rare, source="import")
    add_run(kgate, {"serve/chat": {"latency_ns": 5}}, source="import")
    assert only(judge(kgate, "--history", status=3), "unknown")["name"] == "serve/code"
    add_run(kgate, {"serve/chat": {"latency_ns": 5}}, source="import")
    judge(kgate, "--history", status=0)


def test_the_gate_says_what_it_did_not_use(kgate):
    for _ in range(2):
        add_run(kgate, {"a/v": {"kernels": 1}})
    kgate("accept")
    assert "nothing was judged against" in judge(kgate, "--against", 1, status=0)["notes"][0]
    assert "--history judged nothing" in judge(kgate, "--history", status=0)["notes"][0]
    import_steps(kgate, [STEP])
    assert "that workload's --name" in judge(kgate, status=3)["notes"][0]


def test_counts_that_were_not_taken_are_not_called_unchanged(kgate):
    for metrics in ({"latency_ns": 1}, {"kernels": 1}):
        add_run(kgate, {"a/v": metrics})
        add_run(kgate, {"a/v": metrics})
    assert "No count was measured" in kgate("compare", 1, 2).stdout
    assert "No count changed" in kgate("compare", 3, 4).stdout
