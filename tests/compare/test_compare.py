"""What `compare` says about two runs, and about paired times."""

import pytest
from stores import Result, Store


def compare(kgate, before, after, source="run", **after_columns):
    with Store(kgate.db) as store:
        store.add_run(before, source=source)
        store.add_run(after, source=source, **after_columns)
    return kgate.json("compare", "1", "2")


def moves(change):
    return [(m["name"], m["kind"], m["basis"], m["from"], m["to"]) for m in change["metrics"]]


def test_changes_come_worst_first(kgate):
    names = ["same", "slow", "better", "gone", "slightly", "badly", "broken"]
    usual = {"kernels": 100, "d2h_copies": 0, "latency_ns": 1e6}
    edits = {
        "same": {},
        "slow": {"latency_ns": 9e6},
        "better": {"kernels": 50},
        "slightly": {"kernels": 101},
        "badly": {"kernels": 99, "d2h_copies": 1},
    }
    after = [Result(f"s/{name}", usual | edit) for name, edit in edits.items()]
    after.append(Result("s/broken", usual, state="wrong"))
    answer = compare(kgate, {f"s/{name}": usual for name in names}, after)
    assert [(change["name"], change["kind"]) for change in answer["changes"]] == [
        ("s/broken", "worse"),
        ("s/badly", "worse"),
        ("s/slightly", "worse"),
        ("s/gone", "other"),
        ("s/better", "better"),
        ("s/slow", "unjudged"),
    ]
    assert moves(answer["changes"][1]) == [
        ("d2h_copies", "worse", "total", 0, 1),
        ("kernels", "better", "total", 100, 99),
    ]
    text = kgate("compare", "1", "2").stdout
    assert "+1 (+1.0%)" in text
    assert text.index("no verdict") < text.index("+800.0%")


def test_ranges_are_compared_per_instance_whatever_the_workloads_are_called(kgate):
    before = {"kernels": (40, 10, 10, 10), "d2h_copies": (0, 0, 0, 0), "memsets": (4, 1, 1, 1)}
    after = {"kernels": (80, 10, 10, 10), "d2h_copies": (1, 0, 0, 1)}
    answer = compare(
        kgate,
        [Result("old/step", before, instances=4, kernels={"k": (40, 1)})],
        [Result("new/step", after, instances=8, kernels={"k": (80, 1)})],
        source="import",
    )
    (change,) = answer["changes"]
    assert change["kernels"] == []
    assert moves(change) == [
        ("d2h_copies", "worse", "max", 0, 1),
        ("memsets", "other", "total", 4, None),
    ]


def test_kernels_added_removed_and_changed(kgate):
    before = {"kept": (1, 1), "removed": (2, 1), "more": (1, 1)}
    after = {"kept": (1, 9), "_Z5addedv": (3, 1), "more": (2, 1)}
    answer = compare(kgate, [Result("s/v", {}, kernels=before)], [Result("s/v", {}, kernels=after)])
    kernels = answer["changes"][0]["kernels"]
    assert [(kernel["name"], kernel["from"], kernel["to"]) for kernel in kernels] == [
        ("added()", 0, 3),
        ("more", 1, 2),
        ("removed", 2, 0),
    ]


def test_runs_that_are_not_alike_get_warnings(kgate):
    answer = compare(
        kgate,
        [Result("s/v", {"latency_ns": 1, "kernels": 1}, {"images": 1})],
        [Result("s/v", {"latency_ns": 2, "kernels": 2}, {"images": 2})],
        device_name="Another",
        size="full",
        traced=True,
        complete=False,
    )
    causes = ["devices", "sizes", "traced", "incomplete", "images is 1, then 2"]
    assert all(cause in line for cause, line in zip(causes, answer["warnings"], strict=True))
    assert moves(answer["changes"][0]) == [("kernels", "worse", "total", 1, 2)]


def test_lost_events_are_no_improvement(kgate):
    after = [Result("s/v", {"kernels": 1}, state="incomplete")]
    assert compare(kgate, {"s/v": {"kernels": 9}}, after)["changes"][0]["kind"] == "other"


def pairs(factor, count=40):
    return "a_ns,b_ns\n" + "".join(f"{1000 + i},{(1000 + i) * factor}\n" for i in range(count))


@pytest.mark.parametrize(
    ("factor", "count", "verdict"),
    [(1.5, 40, "slower"), (0.5, 40, "faster"), (1, 40, "same"), (2, 5, "inconclusive")],
)
def test_verdicts_on_pairs(kgate, factor, count, verdict):
    kgate.write("pairs.csv", pairs(factor, count))
    answer = kgate.json("compare", "--pairs", "pairs.csv")
    assert (answer["verdict"], answer["ratio"]) == (verdict, pytest.approx(factor))
    assert kgate("compare", "--pairs", "pairs.csv").stdout.startswith(f"{verdict}: ")
    assert not kgate.db.exists()


def test_pairs_from_a_spreadsheet(kgate):
    saved = "Times\r\nB ns\tA_NS\r\n" + "1.500\t750\r\n" * 12
    kgate.write("pairs.txt", saved.encode("utf-16"))
    assert "pairs.txt: '1.500' on line 3" in kgate.refuses("compare", "--pairs", "pairs.txt")
    assert kgate.json("compare", "--pairs", "pairs.txt", "--decimal-mark", ",")["ratio"] == 2


@pytest.mark.parametrize(
    "words",
    [[], ["1"], ["1", "--pairs=-"], ["--pairs=none.csv"], ["--pairs=-", "--decimal-mark=x"]],
)
def test_bad_usage(kgate, words):
    assert kgate.refuses("compare", *words, stdin=pairs(1)).startswith("kgate: ")
