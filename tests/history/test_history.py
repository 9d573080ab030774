"""Series over stored nights, and their steps."""

import pytest
from stores import Result, Store


def wobble(night):
    return 1 + 0.004 * (night * 7 % 5)


def series_of(kgate, *words):
    return kgate.json("history", "--points", *words)["series"]


def values(series):
    return [point["value"] for point in series["points"]]


def test_a_step_has_its_commits_and_the_counts_that_changed_there(kgate):
    with Store(kgate.db) as store:
        for night in range(45):
            latency = 1e6 * (1 if night < 15 else 1.2 if night < 30 else 0.6) * wobble(night)
            metrics = {"latency_ns": latency, "d2h_copies": int(night >= 15), "kernels": 5}
            store.add_run({"conv/optimized": metrics}, commit=f"c{night}")
    (series,) = series_of(kgate, "conv", "--metric", "latency_ns")
    rise, fall = series["steps"]
    assert (rise["index"], rise["change"], rise["worse"]) == (15, pytest.approx(0.2), True)
    assert (rise["from"]["commit"], rise["to"]["commit"]) == ("c14", "c15")
    assert rise["counts_changed"] == [{"metric": "d2h_copies", "before": 0, "after": 1, "run": 16}]
    assert (fall["index"], fall["worse"], fall["counts_changed"]) == (30, False, [])
    text = " ".join(kgate("history").stdout.split())
    assert "-50.0% better 30..31 c29..c30 unchanged" in text
    assert "+20.0% worse 15..16 c14..c15 d2h_copies 0 → 1" in text


def test_a_fall_in_throughput_is_worse(kgate):
    with Store(kgate.db) as store:
        for night in range(20):
            metrics = {"tokens": (100 if night < 10 else 80) * wobble(night)}
            store.add_run([Result("serve", metrics, higher_is_better=("tokens",))], source="import")
    assert "-20.0% worse" in kgate("history", "serve").stdout


def test_unlike_figures_never_share_a_series(kgate):
    def add(value, run=None, **result):
        metrics = {"latency_ns": value, "kernels": value}
        store.add_run([Result("w", metrics, **result)], **{"source": "record", **(run or {})})

    with Store(kgate.db) as store:
        add(1)
        add(2, {"traced": False})
        add(3, {"device_name": "Z"})
        add(4, {"size": "full"})
        add(5, params={"batch": 8})
        add(6, rank=0)
        add(7, state="wrong")
        add(8, {"complete": False})
        add(9, {"source": "ab", "traced": True})
        add(10)
    times = series_of(kgate, "--metric", "latency_ns")
    assert sorted(map(values, times)) == [[1, 10], [2], [3], [4], [5], [6]]
    assert values(series_of(kgate, "--metric", "kernels")[0]) == [1, 2, 10]
    assert "w [batch=8]" in kgate("history").stdout


def test_a_group_is_one_night_and_a_range_gives_its_median_instance(kgate):
    with Store(kgate.db) as store:
        for group, median, branch in [("a", 1, "main"), (None, 2, "topic"), ("a", 3, "main")]:
            results = {"s/v/step": {"kernels": (99, 0, median, 9)}}
            store.add_run(results, group=group, branch=branch)
    assert values(series_of(kgate)[0]) == [3, 2]
    assert values(series_of(kgate, "--branch", "main")[0]) == [3]
    assert values(series_of(kgate, "*/v", "--last", "1")[0]) == [2]
    assert "mixes several branches" in kgate("history").stderr
    assert "under the name s/w" in kgate.refuses("history", "s/w")
    assert "no result here has a metric" in kgate.refuses("history", "--metric", "kernel")


def test_steps_in_a_csv_file(kgate):
    rows = [f"{night};{(10 if night < 12 else 12) * wobble(night):.3f}" for night in range(24)]
    kgate.write("nights.csv", "\r\n".join(["Night;Value", *rows]).replace(".", ","))
    (step,) = kgate.json("history", "--csv", "nights.csv")["steps"]
    assert (step["index"], step["change"]) == (12, pytest.approx(0.2, abs=0.005))
    assert "24 points, 1 step" in kgate("history", "--csv", "nights.csv").stdout
    assert "--branch" in kgate.refuses("history", "--csv", "nights.csv", "--branch", "main")


def test_counts_and_short_histories_in_a_csv_file(kgate):
    answer = kgate.json("history", "--csv=-", "--exact", "--column=syncs", stdin="syncs\n0\n0\n1")
    assert answer["steps"] == [{"index": 2, "change": None, "before": 0, "after": 1}]
    assert "at least 10" in kgate("history", "--csv=-", stdin="value\n1\n2", status=3).stderr
