"""Accepted counts pass the same or better work in any trace, and fail worse work in any."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
from driver import PROGRAM
from gates import (
    Program,
    at,
    checks,
    copy,
    follow,
    graph,
    judge,
    load,
    messages,
    only,
    queued,
    rules_file,
    step,
    wait,
    within,
)

LIGHT, HEAVY = step("a", "b"), step(["a"] * 8)


def epoch(steps, first=("shuffle",)):
    return within("epoch", *first, [LIGHT] * steps)


def phases(steps):
    return [within("warm", [LIGHT] * 2), within("timed", [LIGHT] * steps)]


def served(order, prefill=8, forward=8):
    """A server's prefills and decodes, each with a range inside and work after it."""
    extend = within(
        "step[EXTEND bs=1 toks=9]", within("forward", ["p"] * forward), ["p"] * (prefill - forward)
    )
    decode = within("step[DECODE bs=2]", within("forward", "a"))
    return [[extend if kind == "p" else decode, "sample"] for kind in order]


SAME = {
    "a server's steps in another order": (served("pddpdd"), served("ppdddd")),
    "other traffic": (served("pddpdd"), served("dpppddpd")),
    "more steps of a server that never decodes": (served("pp"), served("ppppp")),
    "more was queued before the trace": ([queued, [LIGHT] * 3], [[queued] * 5, [LIGHT] * 3]),
    "the same, without steps": ([queued, "a"], [queued, queued, "a"]),
    "a graph was gained": ([LIGHT] * 3, [step(graph("a", "b"))] * 3),
    "a longer trace with work between steps": ([[LIGHT, "log"]] * 3, [[LIGHT, "log"]] * 7),
    "a trace that starts one gap earlier": (
        [[LIGHT, "x", "y"]] * 3,
        ["x", "y", [[LIGHT, "x", "y"]] * 3],
    ),
    "more steps than one": ([LIGHT, "log"], [[LIGHT, "log"]] * 4),
    "a longer range around the steps": ([epoch(3)], [epoch(6)]),
    "a longer range around some steps": (phases(3), phases(9)),
    "another mix": ([HEAVY, LIGHT, LIGHT, HEAVY], [LIGHT, HEAVY, HEAVY, HEAVY]),
    "a library's own range went": ([step(within("cub::DeviceScan", "a"))], [step("a")]),
}
WORSE = {
    "a heavier prefill": (served("pddpdd"), served("ppdddd", prefill=9)),
    "more of a prefill in one range": (served("pddpdd", forward=7), served("ppdddd")),
    "more work after a prefill": (served("pdpd"), [served("p"), "log", served("pdd")]),
    "a launch hides among what was queued": ([[queued] * 4, [LIGHT] * 3], ["c", [LIGHT] * 3]),
    "a graph was lost": ([step(graph("a", "b"))] * 3, [LIGHT] * 3),
    "a rise behind a heavy first step": ([HEAVY, [LIGHT] * 9], [HEAVY, [step("a", "b", "c")] * 3]),
    "a rise between fewer steps": ([[LIGHT, "log"]] * 9, [[LIGHT, "log", "log"]] * 3),
    "work between steps where there was one": ([LIGHT], [LIGHT, "log", LIGHT]),
    "a rise before more steps": ([epoch(3)], [epoch(6, ("shuffle", "sort"))]),
    "a wait in one step": (
        [step(wait, wait), [LIGHT] * 4],
        [step(wait, wait), LIGHT, step("a", "b", wait), LIGHT],
    ),
    "a larger device copy": tuple([step(copy("DtoD (Device -> Device)", n))] for n in (8, 9)),
}


@pytest.mark.parametrize("story", [*SAME, *WORSE])
def test_accepted_counts_and_a_reference_run_agree(kgate, story):
    before, after = (SAME | WORSE)[story]
    status = int(story in WORSE)
    load(kgate, before)
    load(kgate, after)
    judge(kgate, "--against", 1, status=status)
    kinds = {change["kind"] for change in kgate.json("compare", 1, 2)["changes"]}
    assert ("worse" in kinds) == bool(status)
    kgate("accept", 1)
    outcome = judge(kgate, status=status)
    assert not checks(outcome, "warn")
    if status:
        kgate("accept", status=1)
        follow(kgate, outcome["checks"][0]["accept"])
    else:
        kgate("accept")
    judge(kgate, status=0)


def test_a_new_kind_of_step_is_no_pass(kgate):
    load(kgate, served("ddd"))
    load(kgate, [served("dd"), within("step[EXTEND bs=1 toks=9]", "p"), "sample", served("d")])
    assert "EXTEND" in only(judge(kgate, "--against", 1, status=3), "unknown")["name"]
    kgate("accept", 1)
    follow(kgate, judge(kgate, status=3)["notes"][-1].split("to write them: ")[1])
    judge(kgate, status=0)


def test_totals_over_other_traffic_do_not_compare(kgate):
    load(kgate, served("pdd"))
    load(kgate, served("ppdd"))
    judge(kgate, "--against", 1, rules="- {match: train, max_increase: {kernels: 0%}}", status=3)


def test_other_traffic_is_not_blamed(kgate):
    load(kgate, served("pdd"))
    kgate("accept")
    load(kgate, served("pppdd"), "log", "log")
    assert {k["name"] for k in checks(judge(kgate, status=1), "fail")[0]["kernels"]} == {
        "log",
        "sample",
    }


def test_an_edit_of_max_takes_effect(kgate):
    load(kgate, [HEAVY, LIGHT, LIGHT])
    kgate("accept", "--metric", "kernels")
    path = kgate.folder / "baselines/train.yml"
    path.write_text(path.read_text().replace("max: {kernels: 8}", "max: {kernels: 9}"))
    load(kgate, [step(["a"] * 9), LIGHT, LIGHT])
    judge(kgate, status=0)
    load(kgate, [HEAVY, [step("a", "b", "c")] * 2])
    judge(kgate, status=1)


def test_another_kernel_in_the_same_count_is_named_once(kgate):
    load(kgate, [step(within("attention", "flash", "flash"))] * 2)
    kgate("accept")
    load(kgate, [step(within("attention", "flash", "softmax"))] * 2)
    assert messages(judge(kgate, status=0), "warn") == [
        "train/attention: no count rose, but softmax ran in place of flash"
    ]


def test_a_longer_run_is_told_about_steps(kgate):
    load(kgate, [within("decode", "a")] * 3)
    kgate("accept")
    load(kgate, [within("decode", "a")] * 5)
    assert "--steps decode" in judge(kgate, status=1)["notes"][0]
    kgate("accept", 1, "--steps", "decode")
    judge(kgate, status=0)
    load(kgate, "a")
    assert not checks(judge(kgate, status=3), "fail")


def job(ranks, heavier=()):
    return [Program(step("a", ["b"] * (rank in heavier)), rank=rank) for rank in ranks]


def test_ranks_with_the_same_work_share_a_rule(kgate):
    load(kgate, *job(range(6), heavier=[2]))
    kgate("accept")
    lines = (kgate.folder / "baselines/train.yml").read_text().splitlines()
    ranks = [line.split(": ")[1] for line in lines if "rank:" in line]
    assert ranks == ["none", "0-5", "none", '"0-1, 3-5"', "2"]
    load(kgate, *job(range(6), heavier=[2, 3, 4, 5]))
    assert "train/ProfilerStep [rank 3] and 2 more ranks: 1 more" in kgate("gate", status=1).stdout
    load(kgate, *job([0, 1, 2, 4, 5], heavier=[2]))
    assert "no rank 3" in messages(judge(kgate, status=3), "unknown")[0]
    kgate("accept", status=1)
    load(kgate, *job(range(7)))
    assert "not for this one" in only(judge(kgate, status=3), "unknown")["message"]
    kgate("accept")
    assert (kgate.folder / "baselines/train.yml").read_text().count("rank: 0-6") == 2


def test_a_total_over_fewer_ranks_does_not_compare(kgate):
    load(kgate, *job(range(3)))
    load(kgate, *job([0, 1], heavier=[0]))
    rule = "- {match: train, rank: none, max_increase: {kernels: 0%}}"
    assert (
        "holds 3 ranks"
        in messages(judge(kgate, "--against", 1, rules=rule, status=3), "unknown")[0]
    )


def test_a_total_that_lacks_a_rank_meets_no_maximum(kgate):
    rule = "- {match: train, rank: none, max: {kernels: 3}}"
    for ranks, status in (([0, 1, 2], 0), ([0, 1, 3], 3)):
        load(kgate, *job(ranks))
        judge(kgate, rules=rule, status=status)


def test_each_rank_may_have_more_steps(kgate):
    def ranks(steps, gap):
        return [Program([[LIGHT, gap]] * steps, rank=rank) for rank in range(3)]

    load(kgate, *ranks(3, "log"))
    kgate("accept")
    for steps, gap, status in ((7, "log", 0), (2, "log", 0), (2, ["log"] * 2, 1)):
        load(kgate, *ranks(steps, gap))
        assert len(checks(judge(kgate, status=status), "fail")) == 8 * status


@pytest.mark.parametrize("kinds", ["pd", "dp", "ppd", "pdd"])
def test_ranks_may_each_have_one_kind_of_step(kgate, kinds):
    def ranks(steps, *more):
        work = [[served(kind * steps), *more * (kind == kinds[-1])] for kind in kinds]
        return [Program(each, rank=rank) for rank, each in enumerate(work)]

    load(kgate, *ranks(3))
    kgate("accept")
    for programs, status in ((ranks(6, "log"), 1), (ranks(6), 0)):
        load(kgate, *programs)
        judge(kgate, status=status)
        kgate("accept", status=status)
    (kgate.folder / "baselines/train.yml").unlink()
    judge(kgate, 2, "--against", 1, status=1)
    judge(kgate, 3, "--against", 1, status=0)
    assert "worse" not in {change["kind"] for change in kgate.json("compare", 1, 3)["changes"]}


def test_a_mistyped_parameter_under_a_pattern_does_not_pass(kgate):
    kgate("run", "pos-embed", "--rounds", 0)
    for params, status in (("images: 3", 1), ("batch: 3", 0), ("imags: 3", 3)):
        body = "- {match: '*/fused', max: {d2h_copies: 0}}\n"
        body += f"- {{match: '*/baseline', params: {{{params}}}, max: {{kernels: 1}}}}"
        judge(kgate, rules=body, status=status)


def test_a_result_that_the_reference_had_may_not_vanish(kgate):
    load(kgate, within("x", "a"), within("y", "a"))
    load(kgate, within("x", "a"))
    rule = "- {match: train/*, max_increase: {kernels: 0%}"
    assert (
        only(judge(kgate, "--against", 1, rules=rule + "}", status=3), "unknown")["name"]
        == "train/y"
    )
    judge(kgate, "--against", 1, rules=rule + ", optional: true}", status=0)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("match: train, rank: 3, max: {kernels: 9}", "no rank 3"),
        ("match: train, size: full, max: {kernels: 9}", "a workload has no size"),
        ("match: '*/ProfilerStep', size: full, max: {kernels: 9}", "a workload has no size"),
        ("match: train/*, params: {seq: 1}, max: {kernels: 9}", "does not have"),
        ("match: train/**, kernel: typo, max: {kernels: 9}", "max: {kernels: 0}"),
        ("match: train, kernel: typo, max_increase: {kernels: 0%}", "no kernel fits"),
        ("match: trian, max: {kernels: 9}", "did you mean train?"),
        ("match: '*/typo', max: {kernels: 9}", "no result of this name"),
    ],
)
def test_a_rule_that_can_never_apply_does_not_pass(kgate, rule, words):
    load(kgate, LIGHT)
    for optional, status in (("", 3), (", optional: true", 0)):
        body = f"- {{match: train, max: {{kernels: 9}}}}\n- {{{rule}{optional}}}"
        rules_file(kgate, body, "baselines/train.yml")
        if optional and "max_increase" in rule:
            continue
        assert (words in kgate("gate", status=status).stdout) == bool(status)


def test_a_slash_in_a_name_starts_no_level(kgate):
    load(kgate, within("data/load", copy()))
    for pattern in ("train/*", "train/data/*", "*/data/load"):
        judge(kgate, rules=f"- {{match: '{pattern}', max: {{d2h_copies: 0}}}}", status=1)


@pytest.mark.parametrize("name", ["my-model.yaml", "My Model.yml"])
def test_other_spellings_of_the_file_apply(kgate, name):
    load(kgate, LIGHT, name="My Model")
    kgate("accept")
    rules_file(kgate, "- {match: My Model, max: {kernels: 1}}", f"baselines/{name}")
    judge(kgate, status=1)


def test_counts_accepted_on_another_device_are_missed(kgate):
    rules_file(kgate, "- {match: train, max: {d2h_copies: 0}}", "baselines/train.yml")
    load(kgate, LIGHT)
    kgate("accept")
    load(kgate, HEAVY, device="Other GPU")
    outcome = judge(kgate, status=3)
    assert "accepted for Test GPU" in only(outcome, "unknown")["message"]
    follow(kgate, outcome["notes"][0].split(": ")[-1])
    judge(kgate, status=0)


def test_one_workload_does_not_pass_for_another(kgate):
    load(kgate, LIGHT, words=["--group", "g"])
    kgate("accept")
    load(kgate, LIGHT, words=["--group", "g"], name="serve")
    assert "in serve" in only(judge(kgate, status=3), "unknown")["message"]


def test_another_tools_rate_is_no_count_whatever_its_name(kgate):
    for rate in (40, 90):
        content = f'{{"gemm": {{"flops": {{"value": {rate}}}, "kernels": {{"value": 2}}}}}}'
        kgate("import", "--name", "bench", kgate.write("r.json", content))
    (change,) = kgate.json("compare", 1, 2)["changes"]
    assert change["kind"] == "unjudged"
    kgate("accept", 1)
    assert [check["metric"] for check in judge(kgate, status=0)["checks"]] == ["kernels"]
    rule = "- {match: bench/*, max_decrease: {flops: 5%}}"
    assert (
        "if that is noise"
        in only(judge(kgate, 1, "--against", 2, rules=rule, status=1), "fail")["message"]
    )


@pytest.mark.parametrize(("measure", "state"), [("itl_ms", "warn"), ("latency_misses", "fail")])
def test_only_a_unit_makes_another_tools_figure_a_time(kgate, measure, state):
    for value in (10, 20):
        content = f'{{"chat": {{"{measure}": {{"value": {value}}}}}}}'
        kgate("import", "--name", "serve", kgate.write("r.json", content))
    rule = f"- {{match: serve/*, max_increase: {{{measure}: 5%}}}}"
    only(judge(kgate, "--against", 1, rules=rule, status=int(state == "fail")), state)


def test_a_reference_run_is_used_whatever_the_rules(kgate):
    for work in (LIGHT, LIGHT, HEAVY):
        load(kgate, [work] * 2)
    rule = "- {match: train, max: {d2h_copies: 0}}"
    judge(kgate, 2, "--against", 1, rules=rule, status=0)
    judge(kgate, 3, "--against", 1, rules=rule, status=1)
    judge(kgate, 3, rules=rule, status=0)


def test_a_reference_run_that_nothing_can_use_is_no_pass(kgate):
    for speed in (90, 40):
        content = f'{{"chat": {{"throughput": {{"value": {speed}}}}}}}'
        kgate("import", "--name", "serve", kgate.write("r.json", content))
    rule = "- {match: serve/*, min: {throughput: 10}}"
    outcome = judge(kgate, "--against", 1, rules=rule, status=3)
    assert "nothing was judged against" in only(outcome, "unknown")["message"]


def test_a_gain_in_throughput_is_no_limit_on_its_loss(kgate):
    for speed in (90, 40):
        content = f'{{"chat": {{"throughput": {{"value": {speed}}}}}}}'
        kgate("import", "--name", "serve", kgate.write("r.json", content))
    for limit, status in (("max_increase", 3), ("max_decrease", 1)):
        rule = f"- {{match: serve/*, {limit}: {{throughput: 5%}}}}"
        judge(kgate, "--against", 1, rules=rule, status=status)


def test_the_time_of_a_step_can_be_limited_by_its_parts(kgate):
    load(kgate, [LIGHT] * 3)
    for limit, status in (
        ("gpu_busy_ns: 4 us", 0),
        ("gpu_busy_ns: 3 us", 1),
        ("gpu_idle_ns: 1 us", 1),
    ):
        judge(kgate, rules=f"- {{match: train/*, max: {{{limit}}}}}", status=status)


def test_counting_options_hold_in_any_order(kgate):
    work = [within("x", "a"), within("y", "a"), "a"]
    load(kgate, work, words=["--ignore", "x", "--ignore", "y"])
    rule = "- {match: train, accepted: true, counted_with: --ignore y x, max: {kernels: 1}}"
    judge(kgate, rules=rule, status=0)


def test_suggested_commands_work_as_shown(kgate):
    load(kgate, within("old", "a"), "b", words=["--label", "2"])
    kgate("accept")
    load(kgate, within("new", "a"))
    outcome = judge(kgate, status=3)
    commands = {only(outcome, "unknown")["accept"], outcome["notes"][0].split(": ")[-1]}
    assert commands == {"kgate accept id:2 --loosen --reason 'WHY'"}
    follow(kgate, commands.pop())
    judge(kgate, status=0)


def test_accepts_at_the_same_moment_lose_nothing(kgate):
    runs = [
        load(kgate, [within(f"r{i}", "a") for i in range(200)], device=f"GPU {n}") for n in range(4)
    ]
    started = [
        subprocess.Popen(
            [PROGRAM, "accept", str(run)],
            cwd=kgate.folder,
            env=kgate.env,
            stdout=subprocess.DEVNULL,
        )
        for run in runs
    ]
    assert [process.wait() for process in started] == [0] * 4
    assert (kgate.folder / "baselines/train.yml").read_text().count("- match") == 4 * 201


def test_a_file_in_a_code_page_is_left_alone(kgate):
    load(kgate, LIGHT)
    content = "version: 1\n# Проверено\nrules:\n".encode("cp1251")
    path = kgate.write("baselines/train.yml", content)
    assert "train.yml:2: this line is not UTF-8" in kgate.refuses("accept")
    assert path.read_bytes() == content


def test_rules_for_other_suites_take_one_line(kgate):
    kgate("run", "pos-embed", "--rounds", 0)
    assert kgate("gate").stdout.count("not applicable") == 1


def dry_run(kgate, *work, guesses=()):
    run = load(kgate, *work)
    with closing(sqlite3.connect(kgate.db)) as store, store:
        store.execute("UPDATE runs SET device_kind = 'dry' WHERE id = ?", (run,))
        for position, (source, code) in enumerate(guesses):
            store.execute(
                "INSERT INTO guesses VALUES (?, ?, 'train', ?, ?, 1)", (run, position, source, code)
            )


def test_dry_counts_are_accepted_apart(kgate):
    load(kgate, HEAVY)
    kgate("accept")
    dry_run(kgate, LIGHT)
    judge(kgate, status=3)
    assert "for a dry run" in kgate("accept").stdout
    assert "(dry run of Test GPU)" in kgate("gate").stdout
    judge(kgate, 1, status=0)
    judge(kgate, 2, "--against", 1, rules="- {match: train, max_increase: {kernels: 0%}}", status=3)


def test_a_guess_passes_only_once_its_line_is_called_harmless(kgate):
    work = step(at(8, "aten::item", copy()))
    dry_run(kgate, work, guesses=[("src/model.py:8", "if done.item():")])
    assert "no gate passes" in kgate("accept").stdout
    guess = only(judge(kgate, status=3), "unknown")
    assert all(
        words in guess["message"] for words in ("src/model.py:8", "--values all", "--harmless")
    )
    assert "made one at src/model.py:8" in kgate.refuses("accept", "--harmless", "model.py:9")
    follow(kgate, guess["accept"])
    judge(kgate, status=0)
    judge(kgate, rules="- {match: train, max: {kernels: 0}}", status=0)
    for source, code, status in [
        ("src/model.py:30", "if done.item():", 0),
        ("src/model.py:8", "if more.item():", 3),
        ("src/other.py:8", "if done.item():", 3),
    ]:
        dry_run(kgate, work, guesses=[(source, code)])
        kgate("accept")
        judge(kgate, status=status)


def bare(name, operator=None):
    """A call that has no record."""

    def call(program):
        program.trace.call(name, program.tick())

    return at(1, operator, call) if operator else call


COPY, MEMSET = bare("cudaMemcpyAsync"), bare("cudaMemsetAsync")
CAPTURE = bare("cudaStreamBeginCapture"), bare("cudaStreamEndCapture")
RECORDLESS = {
    "every copy": (["a", COPY, COPY, wait], 3),
    "every memset": (["a", MEMSET, MEMSET, "b"], 3),
    "one of PyTorch's copies": ([copy(), bare("cudaMemcpyAsync", "aten::copy_"), "a"], 3),
    "a read": (["a", bare("cudaMemcpyAsync", "aten::_local_scalar_dense"), wait], 3),
    "one that may be empty": (["a", COPY, MEMSET, wait], 0),
    "some that may be empty": ([copy(), COPY, COPY, "a"], 0),
    "cuDNN's memsets": (["a", [bare("cudaMemsetAsync", "aten::cudnn_convolution")] * 2, "b"], 0),
    "the same without operators": (["a", MEMSET, MEMSET, "cudnn::conv"], 0),
    "captured": (["a", CAPTURE[0], COPY, COPY, CAPTURE[1], "b"], 0),
    "at the edges": ([COPY, COPY, "a", COPY, COPY], 0),
}


@pytest.mark.parametrize("story", RECORDLESS)
def test_lost_copies_are_no_improvement(kgate, story):
    work, status = RECORDLESS[story]
    load(kgate, work)
    judge(kgate, rules="- {match: train, max: {d2h_copies: 1}}", status=status)
