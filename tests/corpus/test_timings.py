"""Verdicts on recorded pairs, and steps in recorded histories. `pytest -s` prints the scores."""

import csv
import json
from collections import Counter, defaultdict

import pytest
from driver import CORPUS

TIMINGS = CORPUS / "timings"
# A detection this near a label finds it. One this near an end of the series is not held against us.
REACH = 5
MARGIN = 12


def verdict_shares(kgate, name, trial_column):
    """{percent of extra work: {verdict: share of the trials}}"""
    trials = defaultdict(list)
    with open(TIMINGS / "ab" / name) as file:
        for row in csv.DictReader(file):
            trial = (int(row["extra_pct"]), row[trial_column])
            trials[trial].append(f"{row['a_ns']},{row['b_ns']}")
    verdicts = defaultdict(Counter)
    for (extra, _), rows in trials.items():
        answer = kgate.json("compare", "--pairs", "-", stdin="\n".join(["a_ns,b_ns", *rows]))
        assert answer["pairs"] == 40
        verdicts[extra][answer["verdict"]] += 1
    shares = {
        extra: defaultdict(float, {verdict: n / counts.total() for verdict, n in counts.items()})
        for extra, counts in sorted(verdicts.items())
    }
    for extra, share in shares.items():
        print(name, f"+{extra}%", {verdict: f"{part:.1%}" for verdict, part in share.items()})
    return shares


@pytest.mark.parametrize(
    ("name", "trial"), [("paired.csv", "round"), ("process_pairs.csv", "trial")]
)
def test_pairs_seldom_cry_wolf_and_find_real_slowdowns(kgate, name, trial):
    shares = verdict_shares(kgate, name, trial)
    assert shares[0]["slower"] + shares[0]["faster"] <= 0.05
    assert shares[5]["slower"] >= 0.90
    assert shares[10]["slower"] >= 0.95
    assert [extra for extra in shares if extra > 0 and shares[extra]["same"] > 0] == []


def read_series(name):
    with open(TIMINGS / "series" / f"{name}.csv") as file:
        return [float(row["value"]) for row in csv.DictReader(file)]


def rises(kgate, values):
    answer = kgate.json("history", "--csv", "-", stdin="\n".join(["value", *map(repr, values)]))
    return [step["index"] for step in answer["steps"] if step["change"] > 0]


@pytest.fixture
def labels():
    return json.loads((TIMINGS / "labels.json").read_text())


def test_steps_match_the_labelled_regressions(kgate, labels):
    found = false = 0
    for name, bounds in labels.items():
        values = read_series(name)
        unmatched = list(bounds)
        for index in rises(kgate, values):
            near = [label for label in unmatched if label[0] - REACH <= index <= label[1] + REACH]
            if near:
                unmatched.remove(near[0])
                found += 1
            elif MARGIN <= index <= len(values) - MARGIN:
                false += 1
    precision = found / (found + false)
    recall = found / sum(map(len, labels.values()))
    f1 = 2 * precision * recall / (precision + recall)
    print(f"precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")
    assert f1 >= 0.83
    assert recall >= 0.95


@pytest.mark.parametrize(("factor", "demand"), [(1.05, 0.35), (1.10, 0.72)])
def test_planted_steps_are_found(kgate, labels, factor, demand):
    hits = []
    for values in (read_series(name) for name, bounds in labels.items() if not bounds):
        for start in (len(values) // 3, 2 * len(values) // 3):
            planted = values[:start] + [value * factor for value in values[start:]]
            hits.append(any(abs(index - start) <= REACH for index in rises(kgate, planted)))
    print(f"{factor - 1:+.0%}: {sum(hits) / len(hits):.3f} of {len(hits)}")
    assert sum(hits) / len(hits) >= demand
