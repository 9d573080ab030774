"""What `show` lists, and `show --by`."""

import pytest
from chrome_trace import Trace, imported, steps


def test_ranges_are_listed_under_their_parents(kgate):
    trace = Trace().range("short", 0, 10).range("long", 20, 90).range("inner", 30, 5)
    imported(kgate, trace.range("innermost", 31, 1).range("middle", 50, 20))
    lines = kgate("show").stdout.splitlines()
    names = [line[:14].rstrip() for line in lines[lines.index("w") + 2 :]]
    assert names[:6] == ["(all)", "long", "  middle", "  inner", "    innermost", "short"]


def test_of_many_ranks_only_those_that_differ_are_listed(kgate):
    for rank in range(200):
        trace = steps(2, 2 + (rank == 177), distributedInfo={"rank": rank})
        kgate.write(f"job/{rank}.json", trace.text())
    kgate("import", "--name", "w", "job")
    shown = kgate("show").stdout
    assert "[rank 0]" in shown and "[rank 177]" in shown and "[rank 1]" not in shown
    assert "Of 200 ranks" in shown and len(shown.splitlines()) < 50
    assert "[rank 199]" in kgate("show", "--all").stdout


@pytest.fixture
def model(kgate):
    trace = Trace().range("step[DECODE bs=4]", 0, 50).op("aten::view", 1).op("aten::mm", 5, 5)
    trace.kernel("gemm", 6, dur=9).op("aten::add", 20, 9).kernel("add", 21).kernel("add", 24)
    imported(kgate, trace.op("aten::add", 60, 5).kernel("add", 61, dur=20))


def rows(kgate, *words):
    found = kgate.json("show", "--by", *words)["rows"]
    return [(row["name"], row["kernels"], row["kernel_time_ns"]) for row in found]


@pytest.mark.usefixtures("model")
def test_rows_are_costliest_first_in_the_whole_or_a_range(kgate):
    assert rows(kgate, "operator") == [("aten::add", 3, 24_000), ("aten::mm", 1, 9000)]
    assert rows(kgate, "kernel", "--top", "1") == [("add", 3, 24_000)]
    assert rows(kgate, "source") == [("(no source)", 4, 33_000)]
    for name in "step[DECODE bs=4]", "step[DECODE bs=N]", "w/step[DECODE bs=N]":
        assert rows(kgate, "kernel", "--range", name) == [("gemm", 1, 9000), ("add", 2, 4000)]
    assert "aten::mm" in kgate("show", "--by", "operator").stdout


@pytest.mark.usefixtures("model")
def test_an_unknown_grouping_or_range_is_refused(kgate):
    assert "operator, kernel or source" in kgate.refuses("show", "--by", "op")
    assert "no range of run 1 matches 'x'" in kgate.refuses(
        "show", "--by", "kernel", "--range", "x"
    )


def test_on_a_cpu_an_operator_has_its_time_outside_inner_ones(kgate):
    imported(kgate, Trace().op("aten::linear", 0, 100).op("aten::addmm", 10, 70))
    found = kgate.json("show", "--by", "operator")["rows"]
    times = [(row["name"], row["metrics"]["host_time_ns"], row["kernels"]) for row in found]
    assert times == [("aten::addmm", 70_000, None), ("aten::linear", 30_000, None)]


def test_a_trace_without_operators_has_one_row(kgate):
    imported(kgate, steps(2))
    assert rows(kgate, "operator") == [("(no operator)", 4, 8000)]
