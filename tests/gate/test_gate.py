"""What each rule means, and that missing data never passes."""

import pytest
from gates import add_run, checks, import_steps, judge, only, rules_file
from stores import Result

PAIR = {"conv/baseline": {"kernels": 100}, "conv/optimized": {"kernels": 29}}


@pytest.mark.parametrize(
    ("limit", "status"),
    [
        ("max: {kernels: 29}", 0),
        ("max: {kernels: 28}", 1),
        ("min: {kernels: 29}", 0),
        ("min: {kernels: 30}", 1),
        ("max_ratio: {kernels: 0.29}", 0),
        ("max_ratio: {kernels: 0.2899}", 1),
        ("min_ratio: {kernels: 29%}", 0),
        ("min_ratio: {kernels: 0.3}", 1),
        ("max: {d2h_copies: 0}", 3),
        ("max: {d2h_copies: 0}, level: warn", 3),
        ("max: {d2h_copies: 0}, optional: true", 3),
        ("max: {d2h_copies: 0, kernels: 28}", 1),
        ("max: {kernels: 28}, level: warn", 0),
        ("max_increase: {kernels: 0%}", 3),
    ],
)
def test_limits(kgate, limit, status):
    add_run(kgate, PAIR)
    judge(kgate, rules=f"- {{match: conv/optimized, {limit}}}", status=status)


def test_a_ratio_to_a_baseline_of_zero(kgate):
    add_run(kgate, {"a/baseline": {"kernels": 0}, "a/same": {"kernels": 0}, "a/b": {"kernels": 1}})
    outcome = judge(kgate, rules="- {match: a/*, max_ratio: {kernels: 2}}", status=1)
    assert only(outcome, "fail")["name"] == "a/b"
    assert only(outcome, "pass")["name"] == "a/same"


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("a/*", ["a/v"]),
        ("a/**", ["a/v", "a/v/r[0]", "a/v/r/s"]),
        ("*/*/r[0]", ["a/v/r[0]"]),
        ("**/s", ["a/v/r/s"]),
    ],
)
def test_patterns(kgate, pattern, names):
    add_run(kgate, {name: {"kernels": 1} for name in ["a/v", "a/v/r[0]", "a/v/r/s", "b/w"]})
    outcome = judge(kgate, rules=f"- {{match: '{pattern}', max: {{kernels: 1}}}}", status=0)
    assert [check["name"] for check in outcome["checks"]] == names


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("max: {kernels: 99}", 5),
        ("min: {kernels: 0}", 1),
        ("per: median, max: {kernels: 99}", 2.5),
        ("per: total, max: {kernels: 99}", 11),
        ("kernel: '*flash*', max: {kernels: 99}", 4),
        ("kernel: '*flash*', min: {kernels: 0}", 0),
        ("kernel: '*flash*', per: median, max: {kernels: 99}", 1.5),
        ("kernel: '*flash*', per: total, max: {kernel_time_ns: 1s}", 7 * 4000),
        ("kernel: 'ns::flash_b*', max: {kernels: 99}", 2),
        ("kernel: absent, max: {kernels: 0}", 0),
    ],
)
def test_instances_and_kernel_filters(kgate, rule, value):
    a, b = "flash_a", "_ZN2ns7flash_bEv"
    import_steps(kgate, [[a, "gemm"], ["gemm"], [a, a, b, b, "gemm"], [a, b, "gemm"]])
    outcome = judge(kgate, rules=f"- {{match: train/step, {rule}}}", status=0)
    assert only(outcome, "pass")["value"] == value


def test_a_kernel_filter_needs_kernel_names(kgate):
    add_run(kgate, PAIR)
    judge(kgate, rules="- {match: conv/optimized, kernel: x, max: {kernels: 0}}", status=3)


@pytest.mark.parametrize(
    ("filters", "values"),
    [
        ("device: CUDA", [1, 2, 3]),
        ("device: cpu", []),
        ("device_name: '*h100*'", [1, 2, 3]),
        ("device_name: H100", []),
        ("size: full", []),
        ("params: {seq: 1.0}", [1]),
        ("params: {default, seq: 1024}", [2, 3]),
        ("params: {seq: 7}", []),
        ("rank: 1", [3]),
        ("rank: none", [1, 2]),
        ("rank: 5, optional: true", []),
    ],
)
def test_filters(kgate, filters, values):
    results = [
        Result("a/v", {"kernels": 1}, {"seq": 1}),
        Result("a/v", {"kernels": 2}, {"seq": 1024}),
        Result("a/v", {"kernels": 3}, {"seq": 1024}, rank=1),
    ]
    add_run(kgate, results, device_kind="cuda", device_name="NVIDIA H100")
    rule = f"- {{match: a/v, {filters}, max: {{kernels: 9}}}}"
    outcome = judge(kgate, rules=rule, status=0 if values else 3)
    assert [check["value"] for check in checks(outcome, "pass")] == values
    assert len(outcome["not_applicable"]) == (0 if values else 1)


@pytest.mark.parametrize(
    ("rule", "status", "words"),
    [
        ("match: conv/optimised", 3, "did you mean conv/optimized?"),
        ("match: other/optimized", 3, "no result of this name"),
        ("match: conv/optimized, params: {typo: 1}", 3, "does not have"),
        ("match: other/optimized, optional: yes", 0, "not applicable"),
        ("match: other/optimized, device: cuda", 0, "for device cuda"),
    ],
)
def test_a_rule_that_matches_nothing(kgate, rule, status, words):
    add_run(kgate, PAIR)
    body = f"- {{match: conv/*, max: {{kernels: 100}}}}\n- {{{rule}, max: {{kernels: 1}}}}"
    assert words in kgate("gate", "--rules", rules_file(kgate, body), status=status).stdout


@pytest.mark.parametrize(("state", "status"), [("wrong", 1), ("error", 3), ("incomplete", 3)])
def test_a_faulty_result_counts_whatever_the_rules(kgate, state, status):
    add_run(kgate, [Result("a/v", {"kernels": 1}), Result("b/v", {}, state=state, message="NaN")])
    outcome = judge(kgate, rules="- {match: a/v, max: {kernels: 1}, level: warn}", status=status)
    assert outcome["checks"][0]["name"] == "b/v"
    assert "NaN" in outcome["checks"][0]["message"]


def test_a_skipped_suite_is_not_applicable(kgate):
    add_run(kgate, [Result("a/v", {"kernels": 1}), Result("b", {}, state="skipped", message="big")])
    body = "- {match: a/v, max: {kernels: 1}}\n- {match: b/v, max: {kernels: 1}}"
    assert "b was skipped" in only(judge(kgate, rules=body, status=3), "unknown")["message"]
    body = body[:-1] + ", optional: true}"
    outcome = judge(kgate, rules=body, status=0)
    assert [entry["why"] for entry in outcome["not_applicable"]] == [
        "b was skipped: big",
        "b was skipped",
    ]


def test_an_empty_run_cannot_be_judged(kgate):
    add_run(kgate, [])
    assert "no results" in only(judge(kgate, status=3), "unknown")["message"]
    judge(kgate, rules="- {match: '**', optional: true, max: {kernels: 1}}", status=3)


@pytest.mark.parametrize(
    ("limit", "status"),
    [("max: {kernels: 9}", 3), ("max: {kernels: 1}", 1), ("min: {kernels: 9}", 3)],
)
def test_a_cut_trace_gives_lower_bounds(kgate, limit, status):
    import_steps(kgate, [["a", "b"]] * 3, cut=True)
    outcome = judge(kgate, rules=f"- {{match: train/step, {limit}}}", status=status)
    assert not checks(outcome, "pass")


@pytest.mark.parametrize(
    ("interval", "state"),
    [((0.8, 0.7, 0.95), "pass"), ((1.2, 0.95, 1.3), "warn"), ((0.97, 0.951, 0.99), "fail")],
)
def test_a_latency_ratio_fails_only_on_its_whole_interval(kgate, interval, state):
    paired = ("inconclusive", *interval)
    add_run(
        kgate,
        [
            Result("a/baseline", {"latency_ns": 100}),
            Result("a/optimized", {"latency_ns": 500}, against_baseline=paired),
        ],
    )
    rule = "- {match: '*/optimized', max_ratio: {latency_ns: 0.95}}"
    outcome = judge(kgate, rules=rule, status=1 if state == "fail" else 0)
    assert only(outcome, state)["value"] == interval[0]


@pytest.mark.parametrize(("rounds", "state"), [(40, "fail"), (3, "warn"), (0, "warn")])
def test_a_latency_ratio_pairs_the_samples(kgate, rounds, state):
    drifting = [1000 * (1 + i) for i in range(rounds)]
    add_run(
        kgate,
        [
            Result("a/baseline", {"latency_ns": 100}, samples=drifting),
            Result("a/b", {"latency_ns": 103}, samples=[1.03 * time for time in drifting]),
        ],
    )
    rule = "- {match: a/b, max_ratio: {latency_ns: 1.02}}"
    outcome = judge(kgate, rules=rule, status=1 if state == "fail" else 0)
    assert only(outcome, state)["value"] == pytest.approx(1.03)


@pytest.mark.parametrize(
    ("limit", "state"),
    [
        ("max_increase: {kernels: 10%}", "pass"),
        ("max_increase: {kernels: 9.9 %}", "fail"),
        ("max_increase: {kernels: 3}", "pass"),
        ("max_increase: {kernels: +2}", "fail"),
        ("max_increase: {d2h_copies: 1000%}", "fail"),
        ("max_increase: {memsets: 0%}", "pass"),
        ("max_increase: {host_syncs: 0%}", "pass"),
        ("max_increase: {host_syncs: 0%}, per: instance", "fail"),
        ("max_increase: {latency_ns: 5%}", "warn"),
        ("max_increase: {h2d_copies: 5%}", "unknown"),
        ("max_decrease: {throughput: 20%}", "pass"),
        ("max_decrease: {Throughput: 19%}", "fail"),
    ],
)
def test_changes_against_another_run(kgate, limit, state):
    before = {"kernels": 30, "d2h_copies": 0, "memsets": 4, "host_syncs": (3, 1, 1, 1)}
    after = {"kernels": 33, "d2h_copies": 1, "memsets": 0, "host_syncs": (9, 1, 1, 7)}
    before |= {"latency_ns": 100, "throughput": 50}
    after |= {"latency_ns": 900, "throughput": 40, "h2d_copies": 0}
    for metrics in (before, after):
        add_run(kgate, [Result("w/step", metrics, instances=3)], source="import")
    status = {"fail": 1, "unknown": 3}.get(state, 0)
    rule = f"- {{match: w/step, {limit}}}"
    assert only(judge(kgate, "--against", "previous", rules=rule, status=status), state)


def test_traced_and_untraced_times_are_not_compared(kgate):
    for traced in (True, False):
        add_run(kgate, {"w": {"latency_ns": 100}}, source="import", traced=traced)
    rule = "- {match: w, max_increase: {latency_ns: 5%}}"
    assert (
        "traced" in only(judge(kgate, "--against", 1, rules=rule, status=3), "unknown")["message"]
    )


def test_a_breach_names_its_ranges_and_kernels(kgate):
    import_steps(kgate, [[("forward", ["gemm", "norm"]), ("loss", ["sum"])]] * 3)
    import_steps(kgate, [[("forward", ["gemm", "cast", "cast"]), ("loss", ["sum"])]] * 3)
    rules = rules_file(kgate, "- {match: train/step, max_increase: {kernels: 0%}, reason: fused}")
    printed = kgate("gate", "--rules", rules, "--against", "previous", status=1).stdout
    assert "kernels is 4 in each instance and was 3 in run 1 (+1, +33.3%)" in printed
    assert "ranges   forward 2 -> 3 (+1)\n" in printed
    assert "kernels  cast 0 -> 2 (+2), norm 1 -> 0 (-1)\n" in printed
    assert "[rules.yml:3]" in printed
    assert "reason   fused" in printed


def test_checks_come_worst_first(kgate):
    counts = {"a/fine": 10, "a/bit": 11, "a/far": 50}
    results = [Result(name, {"kernels": count}) for name, count in counts.items()]
    add_run(kgate, [*results, Result("a/blind", {}), Result("a/wrong", {}, state="wrong")])
    outcome = judge(kgate, rules="- {match: a/*, max: {kernels: 10}}", status=1)
    order = ["a/wrong", "a/far", "a/bit", "a/blind", "a/fine"]
    assert [check["name"] for check in outcome["checks"]] == order


def test_several_rule_files_replace_the_defaults(kgate):
    add_run(kgate, PAIR)
    rules_file(kgate, "- {match: conv/*, max: {kernels: 0}}", "baselines/cpu.yml")
    judge(kgate, status=1)
    first = rules_file(kgate, "- {match: conv/baseline, max: {kernels: 100}}", "a.yml")
    second = rules_file(kgate, "- {match: conv/optimized, max: {kernels: 29}}", "b.yml")
    assert len(judge(kgate, "--rules", first, "--rules", second, status=0)["checks"]) == 2


def test_default_rules_cover_what_the_run_asked_for(kgate):
    body = """
        - {match: pos-embed/optimized, min: {kernels: 1}}
        - {match: pos-embed/optimized, params: default, max: {kernels: 0}}
        - {match: pos-embed/optimized, max_ratio: {kernels: 0}}
        - {match: pos-embed/optimized, max: {latency_ns: 0}}
        - {match: pos-embed/fused, max: {kernels: 0}}
        - {match: mask-index/optimized, max: {kernels: 0}}
    """
    rules_file(kgate, body, "baselines/cpu.yml")
    kgate("run", "pos-embed", "--variant", "optimized", "--set", "hidden=24", "--rounds", 0)
    outcome = judge(kgate, status=0)
    listed = {e["line"]: e["why"] for e in outcome["not_applicable"] if e["file"][:4] == "base"}
    assert listed == {
        4: "for default parameters",
        5: "the run has no baseline variant of it",
        6: "the run asked for no timing",
        7: "the run asked only for variant optimized",
        8: "the run did not ask for mask-index",
    }
    rules_file(kgate, "- {match: pos-embed/optimized/gone, max: {kernels: 0}}", "baselines/cpu.yml")
    assert only(judge(kgate, status=3), "unknown")["kind"] == "match"


def test_claims_do_not_cover_a_workload_of_a_suites_name(kgate):
    import_steps(kgate, [["gemm"]], name="mask-index")
    assert "nothing to check" in only(judge(kgate, status=3), "unknown")["message"]


def test_a_group_is_judged_whole_and_needs_every_shard(kgate):
    rule = "- {match: '*/v', max: {kernels: 1}}"
    add_run(kgate, {"a/v": {"kernels": 1}}, group="night", shard=(1, 3))
    add_run(kgate, {"c/v": {"kernels": 1}}, group="night", shard=(3, 3))
    assert "shard 2/3" in only(judge(kgate, rules=rule, status=3), "unknown")["message"]
    add_run(kgate, {"b/v": {"kernels": 1}}, group="night", shard=(2, 3))
    assert len(judge(kgate, "group:night", rules=rule, status=0)["checks"]) == 3


def test_a_group_on_different_gpus_cannot_be_judged(kgate):
    rules_file(kgate, "- {match: a/v, max: {kernels: 1}}", "baselines/a.yml")
    for suite, gpu in [("a", "H100"), ("b", "L40S")]:
        add_run(
            kgate, {f"{suite}/v": {"kernels": 1}}, group="g", device_kind="cuda", device_name=gpu
        )
    assert "mixes devices" in only(judge(kgate, status=3), "unknown")["message"]
    kgate("accept", status=3)
