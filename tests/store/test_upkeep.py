"""merge, prune and export."""

import csv
import io
import json
import sqlite3
import time
from contextlib import closing

import pytest
from stores import DAY_MS, Result, Store

ONE = {"conv/baseline": {"kernels": 1}}


def column(kgate, key):
    return [run[key] for run in kgate.json("runs")["runs"]]


def test_merge_is_idempotent_and_keeps_time_order(kgate):
    for name, times in {"kgate.db": [20], "late.db": [30], "early.db": [10, 25]}.items():
        with Store(kgate.folder / name) as store:
            for created in times:
                store.add_run(ONE, created_ms=created, label=str(created))
    assert kgate.json("merge", "late.db", "early.db", "late.db") == {
        "added": 3,
        "already_present": 1,
    }
    assert column(kgate, "label") == ["10", "20", "25", "30"]
    assert column(kgate, "run") == [2, 1, 3, 4]
    assert kgate.json("show") == kgate.json("show", "--db", "late.db") | {"run": 4}
    before = kgate.db.read_bytes()
    assert kgate.json("merge", "early.db", "kgate.db") == {"added": 0, "already_present": 6}
    assert kgate.db.read_bytes() == before


def test_one_bad_file_stops_the_whole_merge(kgate):
    for name, created in {"good.db": 1, "bad.db": 2}.items():
        with Store(kgate.folder / name) as store:
            store.add_run(
                [Result("s/v", {}, state=name[:-3].replace("good", "ok"))], created_ms=created
            )
    assert "missing.db" in kgate.refuses("merge", "good.db", "missing.db")
    with Store(kgate.db) as store:
        store.add_run(ONE)
    assert "bad.db is damaged" in kgate.refuses("merge", "good.db", "bad.db")


def test_prune_keeps_the_newest_nights_of_each_line_and_labelled_runs(kgate):
    with Store(kgate.db) as store:
        store.add_run(ONE, label="v1")
        store.add_run(ONE, device_name="Another")
        store.add_run(ONE, branch="topic")
        store.add_run([Result("conv/old", {}, kernels={"k" * 100_000: (1, 1)})])
        store.add_run(ONE, label="nightly")
        store.add_run(ONE, group="g", shard=(1, 2))
        store.add_run(ONE, group="g", shard=(2, 2))
        store.add_run(ONE, label="nightly")
    before = kgate.db.read_bytes()
    assert kgate.json("prune", "--keep", "2", "--dry-run")["pruned"] == [4, 5]
    assert kgate.db.read_bytes() == before
    assert "dropped 2 runs; 6 kept, 1 of them for a label" in kgate("prune", "--keep=2").stdout
    assert kgate.db.stat().st_size < len(before) - 100_000
    assert kgate.json("prune", "--keep=2", "--labelled")["pruned"] == [1]
    assert kgate.json("prune", "g", "id:8")["pruned"] == [6, 7, 8]
    with closing(sqlite3.connect(kgate.db)) as db:
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
    with Store(kgate.db) as store:
        assert store.add_run(ONE) == 9


def test_prune_by_age_and_branch_and_of_details_alone(kgate):
    with Store(kgate.db) as store:
        for days, branch in [(50, "main"), (40, "topic"), (1, "topic")]:
            results = [Result("s/v", {"latency_ns": 5}, samples=[4, 5, 6])]
            store.add_run(
                results, branch=branch, created_ms=int(time.time()) * 1000 - days * DAY_MS
            )
    assert kgate.json("prune", "--older-than", "30d", "--details")["pruned"] == [1, 2]
    kept = [kgate.json("show", run, "--samples")["results"][0] for run in (1, 3)]
    assert [(entry["metrics"]["latency_ns"], len(entry["samples"])) for entry in kept] == [
        (5, 0),
        (5, 3),
    ]
    assert kgate.json("prune", "--older-than", "30", "--branch", "topic")["pruned"] == [2]
    for words in ([], ["--keep=0"], ["--older-than=3m"], ["1", "--keep=1"], ["1", "nothing"]):
        kgate.refuses("prune", *words)


@pytest.fixture
def stored(kgate):
    fast = Result(
        "conv/optimized",
        {"latency_ns": 88000, "kernels": (12, 1, 2, 3), "psnr_db": 41.5},
        {"images": 5},
        instances=6,
        against_baseline=("faster", 0.5, 0.25, 0.8),
    )
    with Store(kgate.db) as store:
        store.add_run({"w": {"latency_ns": 7, "kernels": 1}}, source="import")
        store.add_run({"w": {"latency_ns": 7}}, source="import", complete=False)
        wrong = Result("conv/fused", {"kernels": 1}, state="wrong", message="NaN")
        store.add_run([fast, wrong], label='=cmd|"a,b"', branch=" @x\ny", commit="a;=1")
    return kgate


def exported(kgate, name, *words):
    return json.loads(kgate("export", "--format", name, *words).stdout)


def test_csv_holds_every_figure_and_no_formula(stored):
    rows = list(csv.DictReader(io.StringIO(stored("export").stdout)))
    assert [(r["metric"], r["value"], r["median"], r["state"]) for r in rows] == [
        ("latency_ns", "88000", "88000", "ok"),
        ("kernels", "12", "2", "ok"),
        ("psnr_db", "41.5", "41.5", "ok"),
        ("kernels", "1", "1", "wrong"),
    ]
    assert (rows[0]["label"], rows[0]["branch"]) == ('\'=cmd|"a,b"', "' @x y")
    stored("export", "--all", "--out", "all.csv")
    with open(stored.folder / "all.csv") as file:
        assert [row["run"] for row in csv.DictReader(file)] == list("1123333")


def test_bencher(stored):
    assert exported(stored, "bencher") == {
        "conv/optimized [images=5]": {
            "latency": {"value": 88000},
            "kernels": {"value": 2, "lower_value": 1, "upper_value": 3},
            "psnr_db": {"value": 41.5},
        }
    }
    assert list(stored.json("export", "1")["w"]) == ["traced_latency", "kernels"]


def test_github_action_benchmark_has_a_file_for_each_direction(stored):
    def figures(name):
        return [(e["name"].split()[-1], e["unit"], e["value"]) for e in exported(stored, name)]

    smaller = [("latency_ns", "ns", 88000), ("kernels", "count", 2)]
    assert figures("github-action-benchmark") == smaller
    assert figures("github-action-benchmark-bigger") == [
        ("speedup", "x", 2),
        ("psnr_db", "dB", 41.5),
    ]


def test_google_benchmark(stored):
    good, bad = exported(stored, "google-benchmark")["benchmarks"]
    assert (good["real_time"], good["time_unit"], good["kernels"]) == (88000, "ns", 2)
    assert (bad["name"], bad["error_occurred"], bad["error_message"]) == ("conv/fused", True, "NaN")


@pytest.mark.parametrize("name", ["bencher", "github-action-benchmark", "google-benchmark"])
def test_a_cut_trace_is_not_passed_on_as_a_result(stored, name):
    assert stored("export", "2", "--format", name, status=3).stdout == ""


def test_bad_exports(stored):
    assert "bencher" in stored.refuses("export", "--format", "xml")
    assert "replace the store" in stored.refuses("export", "--out", "./kgate.db")
    assert "--all" in stored.refuses("export", "--all", "--json")


@pytest.mark.parametrize("name", ["bencher", "github-action-benchmark"])
def test_a_dry_runs_counts_are_exported_as_such(kgate, name):
    with Store(kgate.db) as store:
        store.add_run({"w": {"kernels": 3}}, source="record", device_kind="dry")
    assert "dry_kernels" in kgate("export", "--format", name).stdout
