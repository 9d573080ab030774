"""Tonight against the stored nights."""

import json
import math

import pytest
from chrome_trace import Trace, steps
from gates import add_run, checks, judge, only
from stores import Result, Store

# Their logarithms have the median 0 and the median absolute deviation 0.02.
NOISE = [math.exp(0.02 * sign) for sign in (1, -1)] * 10
THRESHOLD = math.exp(3 * 1.4826 * 0.02)


def serving(value, metric="latency_ns"):
    return [Result("serve", {metric: value}, higher_is_better=("tokens_per_s",))]


def add_nights(kgate, values, metric="latency_ns", **columns):
    with Store(kgate.db) as store:
        return [store.add_run(serving(v, metric), source="import", **columns) for v in values]


def test_the_threshold_comes_from_the_last_twenty_nights(kgate):
    add_nights(kgate, [5000] * 15 + [1000 * factor for factor in NOISE] + [1090])
    check = only(judge(kgate, "--history", status=0), "pass")
    assert check["limit"] == pytest.approx(1000 * THRESHOLD)
    assert "threshold of +9.3%" in check["message"]


@pytest.mark.parametrize(
    ("metric", "tonight", "second", "state"),
    [
        ("latency_ns", 1100, 1100, "fail"),
        ("latency_ns", 1100, 1090, "warn"),
        ("latency_ns", 1090, 2000, "pass"),
        ("latency_ns", 500, 500, "pass"),
        ("tokens_per_s", 900, 900, "fail"),
        ("tokens_per_s", 0, 0, "fail"),
        ("tokens_per_s", 2000, 2000, "pass"),
    ],
)
def test_only_a_confirmed_night_fails(kgate, metric, tonight, second, state):
    *_, run, again = add_nights(kgate, [1000 * f for f in NOISE] + [tonight, second], metric)
    alone = judge(kgate, run, "--history", status=0)
    assert alone["suspect"] == (state != "pass")
    assert only(
        judge(kgate, run, "--history", "--confirm", again, status=int(state == "fail")), state
    )


def test_a_second_run_must_be_separate_alike_and_measured(kgate):
    run = add_nights(kgate, [1000] * 12 + [2000])[-1]
    assert "separate" in kgate.refuses("gate", run, "--history", "--confirm", run)
    assert "needs --history" in kgate.refuses("gate", run, "--confirm", 1)
    [elsewhere] = add_nights(kgate, [2000], device_name="Other")
    assert "device" in kgate.refuses("gate", run, "--history", "--confirm", elsewhere)
    [blind] = add_nights(kgate, [1], "kernels")
    judge(kgate, run, "--history", "--confirm", blind, status=3)


def test_too_few_nights_warn_and_other_branches_do_not_count(kgate):
    add_nights(kgate, [1000] * 9, branch="main")
    add_nights(kgate, [1000] * 5, branch="topic")
    add_nights(kgate, [1000] * 5, branch="main", device_name="Other")
    add_nights(kgate, [9000], branch="main")
    outcome = judge(kgate, "--history", "--branch", "main", status=3)
    assert "too few nights on branch main" in only(outcome, "warn")["message"]
    assert "there are 9" in only(outcome, "warn")["message"]
    assert judge(kgate, "--history", status=0)["suspect"]


@pytest.mark.parametrize(("growth", "state"), [(1.004, "warn"), (0.996, "pass")])
def test_slow_creep_warns(kgate, growth, state):
    add_nights(kgate, [1000 * growth**night for night in range(41)])
    outcome = judge(kgate, "--history", status=0)
    assert ("slow creep of +12.7% over 40 nights" in only(outcome, state)["message"]) == (
        growth > 1
    )
    assert not outcome["suspect"]


def test_many_series_widen_the_threshold(kgate):
    with Store(kgate.db) as store:
        for factor in [*NOISE, 1.1]:
            store.add_run(
                {f"s{i}/v": {"latency_ns": 1000 * factor, "kernels": 3} for i in range(50)}
            )
    times = [c for c in judge(kgate, "--history", status=0)["checks"] if c["metric"] != "kernels"]
    assert [check["status"] for check in times] == ["pass"] * 50
    assert times[0]["limit"] == pytest.approx(1000 * THRESHOLD ** (50**0.18))


def test_a_count_steps_on_any_rise_unless_it_was_accepted(kgate):
    *_, run, again = add_nights(kgate, [500] * 12 + [501, 501], "kernels")
    judge(kgate, run, "--history", "--confirm", again, status=1)
    kgate("accept", run)
    assert not checks(judge(kgate, run, "--history", "--confirm", again, status=0), "warn")


def test_a_figure_that_vanished_cannot_be_judged(kgate):
    add_nights(kgate, [1000] * 12, "tokens_per_s")
    add_run(kgate, serving(1000), source="import")
    assert only(judge(kgate, "--history", status=3), "unknown")["metric"] == "tokens_per_s"


def test_the_next_nights_confirm_a_step_and_a_fix_ends_it(kgate):
    def add_night(factor):
        with Store(kgate.db) as store:
            store.add_run({f"s{i}/v": {"latency_ns": 1000 * factor} for i in range(50)})

    for factor in [math.exp(0.06), 1, math.exp(-0.06)] * 14:
        add_night(factor)
    # +16% is beyond the bound of five nights, of which four must agree, but not of fewer.
    nights = [(1.16, 0), (1.16, 0), (1, 0), (1.16, 0), (1.16, 1)]
    for factor, status in nights:
        add_night(factor)
        outcome = judge(kgate, "--history", status=status)
    assert "confirmed by 4 of the last 5 nights" in checks(outcome, "fail")[0]["message"]
    add_night(1)
    judge(kgate, "--history", status=0)


def test_last_night_serves_as_a_second_run(kgate):
    add_nights(kgate, [1000] * 10 + [1030])
    assert judge(kgate, "--history", status=0)["suspect"]
    add_nights(kgate, [1030])
    judge(kgate, "--history", status=1)


def add_commits(kgate, tonight):
    """Many noisy series, so that one night of +12% proves nothing."""
    with Store(kgate.db) as store:
        for night, factor in enumerate([*NOISE, NOISE[0], None]):
            times = [factor] * 50 if factor else [tonight] + [1] * 49
            results = [
                Result(f"s{i}/v", {"latency_ns": 1000 * time}, {"rows": 8})
                for i, time in enumerate(times)
            ]
            run = store.add_run(results, commit=f"commit-{night}")
    return run


@pytest.mark.parametrize(
    ("name", "pairs", "status"),
    [
        ("s0/v", ("slower", 1.12, 1.11, 1.13), 1),
        ("s0/v", ("slower", 1.12, 1.01, 1.25), 0),
        ("s0/v", ("slower", 1.015, 1.014, 1.016), 0),
        ("s0/v", ("same", 1, 0.999, 1.001), 0),
        ("s1/v", ("slower", 1.12, 1.11, 1.13), 0),
    ],
)
def test_pairs_with_the_last_good_commit_settle_a_suspect(kgate, name, pairs, status):
    run = add_commits(kgate, 1.12)
    # The night before was above the usual level too, so it may hold the same fault.
    listed = "commit-19 s0/v --device=cpu --size=smoke --set=rows=8\n"
    assert kgate("history", "--suspects").stdout == listed
    assert "1 time is high enough" in judge(kgate, "--history", status=0)["notes"][-1]
    with Store(kgate.db) as store:
        for timed in (name, "s2/v"):
            result = Result(timed, {}, {"rows": 8}, against_baseline=pairs)
            store.add_ab(result, group="pairs", commit="commit-21")
    judge(kgate, run, "--history", "--confirm", "group:pairs", status=status)


def test_pairs_of_another_commit_are_refused(kgate):
    run = add_commits(kgate, 1)
    assert kgate.json("history", "--suspects") == {"last_good": None, "suspects": []}
    with Store(kgate.db) as store:
        other = store.add_ab(Result("s0/v", {}, against_baseline=("same", 1, 1, 1)), commit="x")
    assert "another commit" in kgate.refuses("gate", run, "--history", "--confirm", other)


GPU = {"deviceProperties": [{"id": 0, "name": "Made-up GPU"}]}


def load(kgate, trace, *options, name="w", times=1):
    path = kgate.write("trace.json", trace.text())
    return [kgate.json("import", "--name", name, path, *options)["run"] for _ in range(times)]


def judge_twice(kgate, trace, status):
    tonight, again = load(kgate, trace, "--branch", "try", times=2)
    return judge(kgate, tonight, "--history", "--branch", "main", "--confirm", again, status=status)


def with_gaps(count, between):
    trace = steps(count, **GPU)
    for step in range(count):
        for kernel in range(between):
            trace.kernel("log", 100 * step + 92 + 2 * kernel, 1, 1)
    return trace.range("epoch", 0, 100 * count)


def test_a_longer_trace_is_no_change_but_work_between_its_steps_is(kgate):
    load(kgate, with_gaps(3, 1), "--branch", "main", times=10)
    judge_twice(kgate, with_gaps(7, 1), status=0)
    assert not any(series["steps"] for series in kgate.json("history")["series"])
    failed = checks(judge_twice(kgate, with_gaps(7, 2), status=1), "fail")
    assert any("outside" in check["message"] for check in failed)


def test_waiting_behind_earlier_steps_is_no_slowdown(kgate):
    def queued(kernel_us, period_us):
        trace = Trace(**GPU)
        for step in range(6):
            trace.range(f"ProfilerStep#{step}", period_us * step, period_us - 1)
            start = max(period_us, kernel_us) * step
            trace.kernel("work", period_us * step + 1, kernel_us, start - period_us * step + 2)
        return trace

    load(kgate, queued(100, 110), "--branch", "main", times=10)
    judge_twice(kgate, queued(100, 10), status=0)
    judge_twice(kgate, queued(150, 10), status=1)


def test_a_workload_that_most_groups_held_must_be_there(kgate):
    def night(group, *names):
        with Store(kgate.db) as store:
            for name in names:
                run = store.add_run({name: {"latency_ns": 9}}, source="import", group=group)
        return run

    for number in range(11):
        last = night(f"n{number}", "train", "serve", *["weekly"] * (number % 7 == 0))
    judge(kgate, "--history", status=0)
    judge(kgate, f"id:{last}", "--history", status=0)
    for group in "half", "still half":
        night(group, "train")
        assert only(judge(kgate, "--history", status=3), "unknown")["name"] == "serve"


def test_ranks_that_come_as_runs_of_a_group_have_histories(kgate):
    def night(group, kernels):
        for rank, count in enumerate(kernels):
            load(kgate, steps(2, count, distributedInfo={"rank": rank}, **GPU), "--group", group)

    for number in range(11):
        night(f"n{number}", [2, 3])
    judge(kgate, "--history", status=0)
    night("rise", [3, 3])
    assert judge(kgate, "--history", status=0)["suspect"]
    night("lost", [2])
    judge(kgate, "--history", status=3)


def test_nights_under_old_changing_names_still_apply(kgate):
    with Store(kgate.db) as store:
        for night in range(10):
            results = [
                Result(f"w/step[DECODE bs={night + size}]", {"kernels": kernels}, instances=count)
                for size, kernels, count in [(1, 2, 1), (20, 5, 9), (40, 7, 1)]
            ]
            store.add_run(results, source="import")
    add_run(kgate, {"w/step[DECODE bs=N]": {"kernels": 6}}, source="import")
    assert "usual 5 of 10 nights" in only(judge(kgate, "--history", status=0), "warn")["message"]


def test_a_tag_starts_a_new_level(kgate):
    load(kgate, steps(2, 2, **GPU), times=10)
    load(kgate, steps(2, 3, **GPU), "--tag", "new-level=other")
    load(kgate, steps(2, 3, **GPU))
    judge(kgate, "--history", status=1)
    for options in ["--tag", "new-level=w"], []:
        load(kgate, steps(2, 3, **GPU), *options)
        assert "too few nights" in only(judge(kgate, "--history", status=3), "warn")["message"]


@pytest.mark.parametrize(
    ("pairs", "status"), [(("same", 1, 0.995, 1.005), 0), (("inconclusive", 1, 0.5, 2), 1)]
)
def test_only_clear_pairs_overrule_the_nights(kgate, pairs, status):
    with Store(kgate.db) as store:
        for value in [1000] * 10 + [1500] * 2:
            run = store.add_run({"s/v": {"latency_ns": value}})
        again = store.add_ab(Result("s/v", {}, against_baseline=pairs))
    [check] = judge(kgate, run, "--history", "--confirm", again, status=status)["checks"]
    assert ("look at the machine" in check["message"]) == (status == 0)


def serving_mix(*kernels):
    trace = Trace(**GPU)
    for step, count in enumerate(kernels):
        trace.range(f"ProfilerStep#{step}", 100 * step, 90)
        for kernel in range(count):
            trace.kernel("work", 100 * step + 5 * kernel + 1)
    return trace


@pytest.mark.parametrize(
    ("kernels", "status"),
    [((9, 9, 9, 2), 0), ((2, 2), 0), ((10, 2, 2, 2), 1), ((9, 3, 3, 3), 1), ((9, 9, 9, 3), 1)],
)
def test_counts_are_judged_shape_by_shape(kgate, kernels, status):
    load(kgate, serving_mix(9, 2, 2, 2), "--branch", "main", times=10)
    judge_twice(kgate, serving_mix(*kernels), status)


@pytest.mark.parametrize(("flops", "status"), [(999, 0), (2000, 0), (500, 1)])
def test_another_tools_rate_is_noisy_and_better_when_higher(kgate, flops, status):
    for value in [1000] * 10 + [flops] * 2:
        figures = {"gemm": {"flops": {"value": value}}}
        kgate("import", "--name", "w", kgate.write("figures.json", json.dumps(figures)))
    judge(kgate, "--history", status=status)


def test_the_step_that_was_accepted_is_the_historys_too(kgate):
    def batches(count):
        trace = Trace(**GPU)
        for batch in range(count):
            trace.range("batch", 100 * batch, 90).kernel("work", 100 * batch + 1)
        return trace

    load(kgate, batches(3), "--branch", "main", times=10)
    kgate("accept", "--steps", "batch")
    judge_twice(kgate, batches(7), status=0)
