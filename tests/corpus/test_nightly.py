"""The nightly gate on real CI histories without a labelled regression. `-s` prints the rates.

The method's constants were chosen on the even histories and the even A/A trials. These tests use
the odd ones. $KGATE_NIGHTLY_HALF=0 takes the others.
"""

import csv
import json
import os
import random
import statistics
import subprocess
from collections import defaultdict

import pytest
from driver import BUILD, CORPUS
from stores import Result, Store

HALF = slice(int(os.environ.get("KGATE_NIGHTLY_HALF", 1)), None, 2)
SERIES, WINDOW, STREAK = 200, 40, 16
PAST = WINDOW + STREAK


@pytest.fixture(scope="module")
def both_halves():
    folder = CORPUS / "timings"
    labels = json.loads((folder / "labels.json").read_text())
    files = [folder / "series" / f"{name}.csv" for name in sorted(labels) if not labels[name]]
    series = [[float(row.split(",")[1]) for row in f.read_text().split()[1:]] for f in files]
    # Those in the tens of millions are memory sizes, whose steadiness would flatter the method.
    return [values for values in series if statistics.median(values) <= 1e7]


@pytest.fixture(scope="module")
def quiet(both_halves):
    return both_halves[HALF]


@pytest.fixture(scope="module")
def trials():
    """Recorded pairs of identical code, 40 a trial."""
    chosen = []
    for name in "process_pairs", "paired":
        found = defaultdict(list)
        for row in list(csv.reader((CORPUS / f"timings/ab/{name}.csv").read_text().split()))[1:]:
            if row[1] == "0":
                found[int(row[0])].append((int(row[4]), int(row[5])))
        chosen += [found[trial] for trial in sorted(found)][HALF]
    return chosen


def ask(lines):
    program = BUILD / "tests" / "history" / "nightly_filter"
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    done = subprocess.run([program], input=text, capture_output=True, text=True, check=True)
    return [list(map(int, line.split())) for line in done.stdout.splitlines()]


def rates(lines):
    return [statistics.fmean(column) for column in zip(*ask(lines), strict=True)]


def night(values, judged=SERIES, runs=1):
    return ["n", judged, runs, *values]


def stepped(values, factor, nights=1):
    return values[:-nights] + [value * factor for value in values[-nights:]]


def pairs(trial, screen, factor=1):
    return ["p", screen, *(time for a, b in trial for time in (a, b * factor))]


def in_order(quiet, length):
    return [values[i : i + length] for values in quiet for i in range(len(values) - length + 1)]


def shuffled(quiet, length, count):
    draw = random.Random(length)
    return [draw.sample(draw.choice(quiet), length) for _ in range(count)]


def of_a_night(rate):
    return 1 - (1 - rate) ** SERIES


def test_two_hundred_series_confirmed_by_pairs(quiet, trials):
    draw = random.Random(3)
    # Swapping A and B at random keeps the noise, and makes far more trials than were recorded.
    swapped = [
        [pair[:: draw.choice((1, -1))] for pair in draw.choices(draw.choice(trials), k=80)]
        for _ in range(10_000)
    ]
    wrongly, cleared, _ = rates(pairs(trial, 1.05) for trial in trials + swapped)
    rightly, _, cost = rates(pairs(trial, 1.10, 1.2) for trial in trials)
    tenth, *_ = rates(pairs(trial, 1.10, 1.1) for trial in trials)
    print(f"pairs confirm {wrongly:.3%} of A/A, {rightly:.1%} of +20% in {cost:.0f} pairs")
    for name, cases in (
        ("shuffled", shuffled(quiet, PAST, 100_000)),
        ("in order", in_order(quiet, PAST)),
    ):
        screened, by_nights, _ = rates(map(night, cases))
        failing = of_a_night(screened * wrongly + by_nights * (1 - cleared))
        found = [rates(night(stepped(case, f)) for case in cases[:5000])[0] for f in (1.1, 1.2)]
        print(
            f"{len(cases)} {name}: {screened * SERIES:.0f} suspects a night; {failing:.2%} fail "
            f"({of_a_night(by_nights):.2%} without pairs); "
            f"+10% {found[0] * tenth:.0%}; +20% {found[1] * rightly:.0%}"
        )
        assert max(failing, of_a_night(by_nights)) <= 0.01
        assert found[1] * rightly >= 0.8


@pytest.mark.parametrize(("factor", "least"), [(1.2, 0.55), (1.5, 0.85)])
def test_two_hundred_series_confirmed_by_the_next_nights(quiet, factor, least):
    cases = shuffled(quiet, WINDOW + STREAK, 2000)
    failed = [False] * len(cases)
    for nights in range(2, STREAK + 1):
        answers = ask(night(stepped(case[: WINDOW + nights], factor, nights)) for case in cases)
        failed = [before or fails for before, (_, fails, _) in zip(failed, answers, strict=True)]
        print(f"{factor - 1:+.0%} within {nights} nights: {statistics.fmean(failed):.0%}")
    assert statistics.fmean(failed) >= least


def test_one_series_with_a_second_run(both_halves):
    """The night after stands in for the second run."""
    cases = [
        [*values[max(i - PAST, 0) : i], min(values[i : i + 2])]
        for values in both_halves
        for i in range(20, len(values) - 1)
    ]
    false_alarms, ten, twenty = (
        rates(night(stepped(case, factor), 1, 2) for case in cases)[1] for factor in (1, 1.1, 1.2)
    )
    print(f"{len(cases)} nights: {false_alarms:.2%} fail; +10% {ten:.0%}; +20% {twenty:.0%}")
    assert false_alarms <= 0.005
    assert twenty >= 0.60


def test_creep_is_rare_without_a_trend(both_halves):
    draw = random.Random(1)
    flat = [draw.choices(values, k=61) for values in both_halves for _ in range(100)]
    rising = [[value * 1.005**i for i, value in enumerate(past)] for past in flat]
    creeps = [rates(night(past, 1) for past in pasts)[2] for pasts in (flat, rising)]
    print(f"creep: {creeps[0]:.2%} without a trend, {creeps[1]:.0%} at 0.5% a night")
    assert creeps[0] <= 0.01
    assert creeps[1] >= 0.6


def test_two_hundred_series_through_the_program(kgate, quiet, trials):
    """Each night is judged twice: as it was, and with one series 20% slower."""
    draw = random.Random(2)
    nights = 40
    series = [draw.choices(values, k=nights + PAST) for values in draw.choices(quiet, k=SERIES)]

    def judged_pairs(factor):
        rows = "".join(f"{a},{b * factor:.0f}\n" for a, b in draw.choice(trials))
        found = kgate.json("compare", "--pairs", "-", stdin=f"a_ns,b_ns\n{rows}")
        return [found[key] for key in ("verdict", "ratio", "low", "high")]

    outcomes = {factor: [judged_pairs(factor) for _ in range(60)] for factor in (1, 1.2)}

    def add_night(number, slow=None, branch="main"):
        times = {
            f"s{i}/v": {"latency_ns": values[number] * (1.2 if i == slow else 1)}
            for i, values in enumerate(series)
        }
        with Store(kgate.db) as store:
            return store.add_run(times, commit=f"{number:040x}", branch=branch)

    def fails(number, slow):
        run = add_night(number, slow, "try")
        suspects = kgate.json("history", "--suspects", run, "--branch", "main")["suspects"]
        with Store(kgate.db) as store:
            for name in (suspect["name"] for suspect in suspects):
                outcome = draw.choice(outcomes[1.2 if name == f"s{slow}/v" else 1])
                store.add_ab(Result(name, {}, against_baseline=outcome), group=f"pairs-{run}")
        words = "gate", run, "--history", "--branch", "main", "--confirm", f"group:pairs-{run}"
        status = kgate(*words, status=None).returncode
        assert status in (0, 1)
        return status

    for number in range(PAST):
        add_night(number)
    kgate("prune", "--keep", 400)
    quiet_failures = found = 0
    for number in range(PAST, PAST + nights):
        quiet_failures += fails(number, None)
        found += fails(number, draw.randrange(SERIES))
        add_night(number)
    print(f"of {nights} nights, {quiet_failures} quiet ones fail, and {found} with a +20% step")
    assert quiet_failures <= 1
    assert found >= 0.8 * nights
