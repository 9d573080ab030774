"""The nightly gate on real CI histories that have no labelled regression. `-s` prints the rates.

The night after stands in for the second, confirming run.
"""

import json
import random
import statistics
import subprocess

import pytest
from driver import BUILD, CORPUS
from stores import Store


@pytest.fixture(scope="module")
def quiet():
    folder = CORPUS / "timings"
    labels = json.loads((folder / "labels.json").read_text())
    files = [folder / "series" / f"{name}.csv" for name, steps in labels.items() if not steps]
    series = [[float(row.split(",")[1]) for row in f.read_text().split()[1:]] for f in files]
    # Those in the tens of millions are memory sizes, whose steadiness would flatter the method.
    return [values for values in series if statistics.median(values) <= 1e7]


def limits(pasts, judged):
    lines = "".join(f"{judged} {' '.join(map(str, past))}\n" for past in pasts)
    program = BUILD / "tests" / "gate" / "nightly_limits"
    done = subprocess.run([program], input=lines, capture_output=True, text=True, check=True)
    return [(float(line[:-2]), line[-1] == "1") for line in done.stdout.splitlines()]


def failure_rates(cases, judged, factors):
    """A case is the earlier nights, then tonight's two runs."""
    found = limits([case[:-2] for case in cases], judged)
    pairs = list(zip(cases, found, strict=True))
    return [
        statistics.fmean(min(case[-2:]) * factor > threshold for case, (threshold, _) in pairs)
        for factor in factors
    ]


def test_one_series(quiet):
    cases = [values[i - 20 : i + 2] for values in quiet for i in range(20, len(values) - 1)]
    false_alarms, ten, twenty = failure_rates(cases, 1, [1, 1.1, 1.2])
    print(f"{len(cases)} nights: {false_alarms:.2%} fail; +10% {ten:.0%}; +20% {twenty:.0%}")
    assert false_alarms <= 0.005
    assert twenty >= 0.60


@pytest.mark.parametrize(("nights", "caught"), [(10, 0.3), (20, 0.5)])
def test_two_hundred_series(quiet, nights, caught):
    draw = random.Random(nights)
    cases = [draw.sample(draw.choice(quiet), nights + 2) for _ in range(200 * 500)]
    each, twenty, fifty = failure_rates(cases, 200, [1, 1.2, 1.5])
    failing = 1 - (1 - each) ** 200
    print(f"after {nights} nights: {failing:.1%} fail; +20% {twenty:.0%}; +50% {fifty:.0%}")
    assert failing <= 0.05
    assert fifty >= caught


def test_creep_is_rare_without_a_trend(quiet):
    draw = random.Random(1)
    flat = [draw.choices(values, k=60) for values in quiet for _ in range(100)]
    rising = [[value * 1.005**i for i, value in enumerate(past)] for past in flat]
    rates = [statistics.fmean(creeps for _, creeps in limits(p, 1)) for p in (flat, rising)]
    print(f"creep: {rates[0]:.2%} without a trend, {rates[1]:.0%} at 0.5% a night")
    assert rates[0] <= 0.01
    assert rates[1] >= 0.6


def test_two_hundred_series_through_the_program(kgate, quiet):
    draw = random.Random(2)
    nights = 80
    series = [draw.sample(values * 2, nights + 21) for values in draw.choices(quiet, k=200)]
    with Store(kgate.db) as store:
        for night in zip(*series, strict=True):
            store.add_run({f"s{i}/v": {"latency_ns": value} for i, value in enumerate(night)})
    statuses = [
        kgate("gate", run, "--history", "--confirm", run + 1, status=None).returncode
        for run in range(21, 21 + nights)
    ]
    print(f"{statuses.count(1)} of {nights} nights fail")
    assert set(statuses) <= {0, 1}
    assert statuses.count(1) <= 0.05 * nights
