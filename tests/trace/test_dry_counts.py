"""What tally makes of a dry run's events."""

import json

import pytest
from chrome_trace import imported
from driver import result
from written_trace import (
    CHANNELS_FIRST,
    COLLECTIVE,
    SEES_DEVICE,
    VENDOR_CALL,
    WIDE_INPUTS,
    DryTrace,
)


@pytest.fixture
def trace():
    made = DryTrace().add("arena", "", 1, bytes=900).add("arena", "", 2, bytes=100)
    made.add("guess", "setup.py:3", 3, detail="if n.item():")
    for start in 10, 40:
        made.add("user_annotation", "step", start, 20)
        made.add("python_function", "model.py(8): forward", start + 1, 9)
        made.add("cpu_op", "aten::conv2d", start + 2, 3, detail="[[1, 3, 8, 8]]")
        made.kernel("conv", start + 3, flags=VENDOR_CALL | CHANNELS_FIRST | WIDE_INPUTS, bytes=70)
        made.kernel("gemm", start + 6, flags=VENDOR_CALL, bytes=5)
        made.kernel("ncclAllReduce", start + 7, flags=COLLECTIVE, bytes=64)
        made.add("unknown_read", "", start + 8).kernel("nchwToNhwc", start + 12)
    return made.add("arena", "", 45.7, bytes=300).add("arena", "", 55, bytes=100)


def test_library_calls_collectives_and_reads_are_counted(kgate, trace):
    found = result(imported(kgate, trace.text()), "w/step")["metrics"]
    right = {
        "kernels": 8, "library_calls": 4, "flops": 150, "fp32_flops": 140, "collectives": 2,
        "channels_first_convs": 2, "collective_bytes": 128, "unknown_reads": 2, "d2d_bytes": 0,
    }  # fmt: skip
    assert {name: found[name] for name in right} == right


def test_a_range_starts_with_the_memory_that_was_held(kgate, trace):
    run = imported(kgate, trace.text())
    peaks = result(run, "w/step")["per_instance"]["peak_memory_bytes"]
    assert (peaks["min"], peaks["max"]) == (100, 300)
    assert [entry["metrics"]["peak_memory_bytes"] for entry in run["results"]] == [900, 300]
    skipped = imported(kgate, trace.text(), "--skip", "step:0")
    assert result(skipped, "w")["metrics"]["peak_memory_bytes"] == 300


def test_no_time_is_given_anywhere(kgate, trace):
    for entry in imported(kgate, trace.text())["results"]:
        assert "_ns" not in json.dumps(entry) and "layout_transposes" not in entry["metrics"]
    for by in "kernel", "operator":
        rows = kgate.json("show", "--by", by)["rows"]
        assert rows and {row["kernel_time_ns"] for row in rows} == {None}
    shown = kgate("show").stdout
    assert "dry run as GPU" in shown and "latency" not in shown and "µs" not in shown


def test_reads_and_guesses_have_their_lines(kgate, trace):
    run = imported(kgate, trace.text(), "--skip", "step:0")
    reads = [{"source": "model.py:8", "operator": None, "reads": 2}]
    assert result(run, "w")["unknown_reads"] == reads
    guess = {"subject": "w", "source": "setup.py:3", "code": "if n.item():", "reads": 1}
    assert run["guesses"] == [guess]
    shown = kgate("show").stdout
    assert "model.py:8: 2 unknown reads" in shown and "setup.py:3" in shown


@pytest.mark.parametrize("block, guesses", [(False, 1), (True, 0)])
def test_only_a_block_leaves_out_earlier_guesses(kgate, trace, block, guesses):
    run = imported(kgate, trace.text(window_ns=[9000, 70_000], block=block))
    assert len(run["guesses"]) == guesses


def test_a_written_dry_run_reads_back_the_same(kgate, trace):
    first = imported(kgate, trace.text(ranks=4), "--trace-out", "again.json")
    rows = kgate.json("show", "--by", "operator")["rows"]
    second = kgate.json("import", "again.json")
    for key in "results", "guesses", "subjects", "device":
        assert first[key] == second[key]
    assert kgate.json("show", "--by", "operator")["rows"] == rows
    assert "[[1, 3, 8, 8]]" in [row["inputs"] for row in rows]
    assert second["subjects"][0]["ranks"] == 4


def test_a_file_of_version_1_opens_and_a_newer_one_is_refused(kgate):
    trace = DryTrace().add("cpu_op", "aten::mm", 0, 9, copies=99).kernel("k", 1)
    whole = result(imported(kgate, trace.text(version=1, sees=SEES_DEVICE)), "w")["metrics"]
    assert (whole["kernels"], whole["kernel_time_ns"]) == (1, 100) and "flops" not in whole
    assert "newer release" in kgate.refuses("import", kgate.write("3.json", trace.text(version=3)))
