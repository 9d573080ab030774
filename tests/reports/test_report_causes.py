"""What a report says of operators, lines, ranks and the GPU's time."""

import pytest
from chrome_trace import Trace, imported, span
from pages import read_page
from stores import Result, Store


def page_of(kgate, *words):
    return read_page(kgate.folder / kgate.json("report", *words)["page"])


def fold(page, heading):
    (found,) = [node for node in page.all("details", "fold") if node.text.startswith(heading)]
    return found


def model(extra_kernels=0, **members):
    """Steps of 100 us: a product of 40 us, and then as many additions of 2 us as are asked for."""
    trace = Trace(**members)
    for step in range(4):
        at = 100 * step
        trace.range(f"ProfilerStep#{step}", at, 99)
        trace.add(span("python_function", "model.py(7): forward", at + 1, 5))
        trace.op("aten::mm", at + 2, 3).kernel("gemm", at + 3, dur=40, delay=1)
        for i in range(extra_kernels):
            trace.add(span("python_function", "model.py(9): <lambda>", at + 50 + 6 * i, 5))
            trace.op("aten::add", at + 51 + 6 * i, 3).kernel("add", at + 52 + 6 * i, delay=1)
    return trace


def test_operators_lines_and_the_account_have_tables(kgate):
    imported(kgate, model(extra_kernels=2))
    page = page_of(kgate, "--no-plots")
    assert fold(page, "Operators of w/ProfilerStep").rows == [
        "aten::mm model.py:7 40.0 µs 1 1",
        "aten::add model.py:9 4.00 µs 2 2",
    ]
    assert fold(page, "Source lines").rows[1].startswith("model.py:9 aten::add")
    assert fold(page, "Where the GPU's time went").rows[0].startswith("busy compute 44.0 µs")


def test_a_change_is_drawn_and_traced_to_its_operator(kgate):
    imported(kgate, model())
    imported(kgate, model(extra_kernels=3))
    page = page_of(kgate, "--against", "previous")
    assert {
        "w/ProfilerStep: kernels, by operator",
        "w/ProfilerStep: kernel time, by operator",
        "w/ProfilerStep: GPU time, by cause",
        "w/ProfilerStep: where the GPU's time went",
    } <= set(page.pictures)
    counts = fold(page.part("changes"), "Counts").rows
    assert "w/ProfilerStep kernels 1 4 +3 ▲ worse aten::add at model.py:9" in counts
    assert "kernels 1 4 +3" in fold(page, "Counts and other metrics").rows


def test_the_row_of_a_range_that_passed_does_not_say_failed(kgate):
    imported(kgate, model())
    kgate("accept")
    imported(kgate, model().kernel("late", 500))
    (row,) = page_of(kgate, "--no-plots").all("table", "summary")[0].rows
    assert row.startswith("w/ProfilerStep ✓passed") and "✕failed in w " in row


def test_a_page_of_many_ranks_is_bounded_and_leads_with_the_failing_one(kgate):
    def size_with(ranks):
        def load(name, slow):
            files = [
                kgate.write(
                    f"{rank}.json",
                    model(int(rank == slow), distributedInfo={"rank": rank}).text(),
                )
                for rank in range(ranks)
            ]
            kgate("import", "--name", name, *files)

        load(f"job{ranks}", None)
        kgate("accept")
        load(f"job{ranks}", ranks - 2)
        page = page_of(kgate, "--no-plots")
        assert f"[rank {ranks - 2}]" in " ".join(p.text for p in page.all("details", "problem"))
        assert ("shows the total and 8 ranks" in page.text) == (ranks > 8)
        return len(page.text)

    assert size_with(96) < 1.2 * size_with(8)


@pytest.mark.parametrize(("modelled", "said"), [(126, "equal"), (120, "differ")])
def test_a_frameworks_pair_stands_beside_its_c_suite(kgate, modelled, said):
    def pair(suite, metric, after):
        return [
            Result(f"{suite}/baseline", {metric: 156}),
            Result(f"{suite}/optimized", {metric: after}),
        ]

    with Store(kgate.db) as store:
        store.add_run(pair("embed", "kernels", modelled))
        run = store.add_run(pair("torch-embed", "kernels", 126))
        store.db.execute(
            "INSERT INTO properties VALUES (?, 'environment', 'peer_of.torch-embed', 'embed')",
            [run],
        )
    (table,) = page_of(kgate, "--no-plots").all("table", "peers")
    assert table.rows == [f"torch-embed/optimized kernels 156 → 126 156 → {modelled} {said}"]
