"""A change names the operators and lines that made it, and not those that only moved."""

from gates import at, checks, copy, judge, load, messages, step, wait, within


def fetch(line):
    return at(line, "aten::item", copy(), wait)


def model(shift=0, more=()):
    return [
        at(10 + shift, "aten::mm", "gemm"),
        fetch(12 + shift),
        at(14 + shift, "aten::relu", "relu"),
        *more,
        at(20 + shift, "aten::mm", "gemm", "gemm"),
        fetch(22 + shift),
    ]


def test_a_breach_names_the_new_line_though_all_lines_moved(kgate):
    load(kgate, [step(*model())] * 3)
    kgate("accept")
    load(kgate, [step(*model(shift=6))] * 4)
    assert judge(kgate, status=0)["notes"] == []
    load(kgate, [step(*model(shift=6, more=[fetch(22)] * 2))] * 4)
    outcome = judge(kgate, status=1)
    assert messages(outcome)[0].startswith(
        "train/ProfilerStep: 2 more downloads, from aten::item at model.py:22 ("
    )
    for check in checks(outcome, "fail"):
        assert (check["source_file"], check["source_line"]) == ("model.py", 22)
        assert len(check["origins"]) == 1
    printed = kgate("gate", "--markdown", "gate.md", status=1).stdout
    for text in (printed, (kgate.folder / "gate.md").read_text()):
        assert "2 more downloads, from aten::item at model.py:22" in text


def test_code_that_went_to_another_file_is_not_blamed(kgate):
    load(kgate, [step(at(5, "aten::mm", "gemm"), at(9, "aten::add", "add"))] * 2)
    kgate("accept")
    moved = at(70, "aten::mm", "gemm", file="layers.py")
    load(kgate, [step(at(3, "aten::add", "add"), moved, at(4, "aten::clone", "copy"))] * 2)
    assert messages(judge(kgate, status=1))[0].startswith(
        "train/ProfilerStep: 1 more kernel, from aten::clone at model.py:4 ("
    )


def test_compare_lists_origins_largest_first(kgate):
    load(kgate, [step(*model())] * 2)
    more = [at(17, "aten::add", "add"), at(18, "aten::cat", "cat", "cat", "cat")]
    load(kgate, [step(*model(shift=1, more=more))] * 5)
    change = kgate.json("compare", 1, 2)["changes"][0]
    kernels = next(metric for metric in change["metrics"] if metric["name"] == "kernels")
    assert [(o["operator"], o["source"], o["from"], o["to"]) for o in kernels["origins"]] == [
        ("aten::cat", "model.py:18", 0, 3),
        ("aten::add", "model.py:17", 0, 1),
    ]
    printed = kgate("compare", 1, 2, "--markdown", "changes.md").stdout
    for text in (printed, (kgate.folder / "changes.md").read_text()):
        assert 0 < text.index("aten::cat at model.py:18") < text.index("aten::add at model.py:17")
        assert "aten::mm" not in text


def test_a_rule_of_ones_own_names_the_origin_too(kgate):
    load(kgate, [step("gemm", fetch(7))] * 2)
    outcome = judge(kgate, rules="- {match: train/*, max: {d2h_copies: 0}}", status=1)
    assert messages(outcome)[0].endswith("from aten::item at model.py:7")


def test_compare_takes_any_range_as_the_step(kgate):
    for count in (2, 5):
        load(kgate, [within("decode", "gemm")] * count)
    for words, worse in (([], True), (["--steps", "decode"], False)):
        kinds = [change["kind"] for change in kgate.json("compare", 1, 2, *words)["changes"]]
        assert ("worse" in kinds) == worse
    assert "no workload" in kgate.refuses("compare", 1, 2, "--steps", "decoder")


def test_another_mix_is_no_change(kgate):
    prefill, decode = step(["attend"] * 12), step("append", "attend")
    load(kgate, [prefill, decode, decode, decode, prefill])
    load(kgate, [decode, prefill, prefill, prefill])
    assert {change["kind"] for change in kgate.json("compare", 1, 2)["changes"]} <= {"unjudged"}


def test_an_origin_is_named_once_for_a_result(kgate):
    for extra in ([], [at(8, "aten::nonzero", "scan", copy(), wait)]):
        load(kgate, [step(at(3, "aten::mm", "gemm"), extra)] * 2)
    brief, verbose = (
        kgate("gate", "--against", 1, *words, status=1).stdout for words in ([], ["--verbose"])
    )
    assert brief.count("from aten::nonzero at model.py:8") == 1
    assert "1 more host sync (host_syncs 0 -> 1" in brief
    assert verbose.count("from aten::nonzero at model.py:8") > 3


def test_a_gain_is_explained_by_a_count_that_is_gated(kgate):
    for extra in ([at(8, "aten::nonzero", copy())], []):
        load(kgate, [step(at(3, "aten::mm", "gemm"), extra)] * 2)
    shown = kgate("compare", 1, 2).stdout
    assert "model.py:8: d2h_copies" in shown and ": operators" not in shown
