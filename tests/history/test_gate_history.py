"""Tonight against the stored nights."""

import math

import pytest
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
    outcome = judge(kgate, "--history", "--branch", "main", status=0)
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
    assert times[0]["limit"] == pytest.approx(1000 * THRESHOLD ** (50**0.14))


def test_a_count_steps_on_any_rise_unless_it_was_accepted(kgate):
    *_, run, again = add_nights(kgate, [500] * 12 + [501, 501], "kernels")
    judge(kgate, run, "--history", "--confirm", again, status=1)
    kgate("accept", run)
    assert not checks(judge(kgate, run, "--history", "--confirm", again, status=0), "warn")


def test_a_figure_that_vanished_cannot_be_judged(kgate):
    add_nights(kgate, [1000] * 12, "tokens_per_s")
    add_run(kgate, serving(1000), source="import")
    assert only(judge(kgate, "--history", status=3), "unknown")["metric"] == "tokens_per_s"
