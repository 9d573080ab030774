"""`accept` writes rules that the gate reads, and touches nothing else."""

import shlex

import pytest
from gates import add_run, checks, import_steps, judge, only
from stores import Result


def accepted(kgate, name="cpu"):
    return (kgate.folder / "baselines" / f"{name}.yml").read_bytes().decode()


def test_from_a_new_download_to_its_acceptance(kgate):
    import_steps(kgate, [[("forward", ["gemm"]), ("loss", ["sum"])]] * 3)
    assert "kgate accept 1" in kgate("gate", status=3).stdout
    kgate("accept")
    judge(kgate, status=0)

    steps = [[("forward", ["gemm"]), ("loss", ["sum"])]] * 2
    import_steps(kgate, [*steps, [("forward", ["gemm"]), ("loss", ["sum", "any", "download"])]])
    failed = {(c["name"], c["metric"]): c for c in checks(judge(kgate, status=1), "fail")}
    breach = failed["train/step", "d2h_copies"]
    assert (breach["value"], breach["limit"]) == (1, 0)
    assert breach["ranges"] == [{"name": "loss", "before": 0, "after": 1}]
    assert breach["kernels"] == [{"name": "any", "before": 0, "after": 1}]
    assert not any(name == "train/forward" for name, _ in failed)

    before = accepted(kgate, "train")
    refusal = kgate("accept", status=1)
    assert "looser  train/loss: d2h_copies 0 -> 1 (+1)" in refusal.stdout
    assert "--loosen --reason" in refusal.stderr
    assert accepted(kgate, "train") == before
    kgate(*shlex.split(breach["accept"])[1:])
    judge(kgate, status=0)
    assert accepted(kgate, "train").count("reason: WHY") == 3


def test_the_printed_command_carries_the_store_and_the_file(kgate):
    where = ["--db", "my runs.db"]
    import_steps(kgate, [["a"]], *where)
    kgate("accept", *where, "--out", "it's.yml")
    import_steps(kgate, [["a", "b"]], *where, "--group", "a night")
    command = judge(kgate, *where, "--rules", "it's.yml", status=1)["checks"][0]["accept"]
    kgate(*shlex.split(command)[1:])
    judge(kgate, *where, "--rules", "it's.yml", status=0)


def test_an_improvement_passes_and_then_tightens_one_line(kgate):
    add_run(kgate, {"a/v": {"kernels": 5, "memsets": 1, "latency_ns": 9}})
    kgate("accept")
    before = accepted(kgate)
    assert "latency" not in before
    add_run(kgate, {"a/v": {"kernels": 4, "memsets": 1}}, device_name="Another CPU")
    assert "some counts fell" in judge(kgate, status=0)["notes"][0]
    kgate("accept")
    assert accepted(kgate) == before.replace("kernels: 5", "kernels: 4")
    assert kgate.json("accept")["files"][0]["written"] is False
    judge(kgate, 1, status=1)


def test_the_file_does_not_depend_on_the_order_of_accepting(kgate):
    for name, size in [("b/v", "smoke"), ("a/v", "full"), ("a/v", "smoke"), ("c/v", "full")]:
        add_run(kgate, {name: {"kernels": len(size)}}, size=size)
    for out, order in [("one.yml", [1, 2, 3, 4]), ("two.yml", [4, 3, 1, 2])]:
        for run in order:
            kgate("accept", run, "--out", out)
    content = (kgate.folder / "one.yml").read_text()
    assert content == (kgate.folder / "two.yml").read_text()
    assert content.count("- match") == 4


def test_each_gpu_has_its_own_file(kgate):
    for name, count in [("NVIDIA H100 80GB HBM3", 5), ("../NVIDIA L40S", 7)]:
        add_run(kgate, {"a/v": {"kernels": count}}, device_kind="cuda", device_name=name)
        judge(kgate, status=3)
        kgate("accept")
    assert "kernels: 5" in accepted(kgate, "nvidia-h100-80gb-hbm3")
    assert "kernels: 7" in accepted(kgate, "nvidia-l40s")


def test_parameter_sets_and_ranks_get_their_own_limits(kgate):
    results = [
        Result("a/v", {"kernels": 1}, {"seq": 1, "width": 8}),
        Result("a/v", {"kernels": 2}, {"seq": 1024, "width": 8}),
        Result("b/v", {"kernels": 7}),
        Result("b/v", {"kernels": 3}, rank=0),
        Result("b/v", {"kernels": 4}, rank=1),
    ]
    add_run(kgate, results)
    kgate("accept")
    assert "params: {default, seq: 1024}" in accepted(kgate)
    passed = judge(kgate, status=0)["checks"]
    assert sorted((c["value"], c["limit"]) for c in passed) == [(n, n) for n in (1, 2, 3, 4, 7)]
    for lost in (1, 4):
        add_run(kgate, results[:lost] + results[lost + 1 :])
        assert only(judge(kgate, status=3), "unknown")["kind"] == "match"


def test_real_runs_with_other_parameters_and_variants(kgate):
    run = ["run", "pos-embed", "--rounds", 0]
    kgate(*run)
    kgate("accept")
    before = accepted(kgate)
    kgate(*run, "--variant", "fused")
    kgate("accept")
    assert accepted(kgate) == before
    kgate(*run, "--set", "hidden=24")
    outcome = kgate.json("gate", status=None)
    assert not any(check["file"] == "baselines/cpu.yml" for check in outcome["checks"])
    assert kgate.json("accept")["changes"] == []
    for stored in (1, 2, 3):
        outcome = judge(kgate, stored, status=0)
        mine = [check for check in outcome["checks"] if check["file"] == "baselines/cpu.yml"]
        assert mine
        assert all(check["value"] == check["limit"] for check in mine)


def test_losing_a_range_or_a_metric_is_loosening(kgate):
    add_run(kgate, {"a/v": {"kernels": 1, "memsets": 0}, "a/v/old": {"kernels": 1}})
    kgate("accept")
    add_run(kgate, {"a/v": {"kernels": 1}, "a/v/new": {"kernels": 1}})
    assert len(checks(judge(kgate, status=3), "unknown")) == 2
    assert len(kgate.json("accept", status=1)["changes"]) == 2
    kgate("accept", "--loosen", "--reason", 'renamed: "old"\n# really')
    assert "a/v/old" not in accepted(kgate)
    assert judge(kgate, status=0)["checks"][0]["reason"] == 'renamed: "old"\n# really'


TYPED = """\
# Ours.
version: 1
rules:
# No downloads, ever.
- match: "a/**"   # all of it
  max: {d2h_copies: 0}
  reason: |
    # not a comment
    été

# Watch this one.
- match: a/v  # first
  accepted: yes
  size: smoke
  level: warn
  reason: "see #12"
  min: {kernels: 1}
  max_increase: {kernels: 2.5%, latency_ns: 1 ms}
  optional: true
  max:
    # second
    kernels: 9  # third
# The end.
"""


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_keeps_what_people_wrote(kgate, mark, line_end):
    kgate.write("baselines/cpu.yml", mark + TYPED.replace("\n", line_end))
    add_run(kgate, {"a/v": {"kernels": 5, "d2h_copies": 0}, "b/v": {"kernels": 1}})
    kgate("accept")
    expected = (
        TYPED[: TYPED.index("- match: a/v")]
        + """\
- match: a/v
  # first
  # second
  # third
  accepted: true
  size: smoke
  level: warn
  optional: true
  reason: "see #12"
  max: {kernels: 5, d2h_copies: 0}
  min: {kernels: 1}
  max_increase: {kernels: 2.5%, latency_ns: +1000000}
- match: b/v
  accepted: true
  device: cpu
  size: smoke
  params: default
  max: {kernels: 1}
# The end.
"""
    )
    assert accepted(kgate) == mark + expected.replace("\n", line_end)


@pytest.mark.parametrize(
    "start",
    [
        "",
        "# ours",
        "version: 1\nrules:",
        "rules: [] # none\nversion: 1\n",
        "version: 1\nrules:\n...\n",
    ],
)
def test_starts_from_a_file_without_rules(kgate, start):
    kgate.write("baselines/cpu.yml", start)
    add_run(kgate, {"a/v": {"kernels": 5}})
    kgate("accept")
    assert only(judge(kgate, status=0), "pass")["limit"] == 5
    assert all(line in accepted(kgate) for line in start.replace("[] ", "").splitlines())


@pytest.mark.parametrize(
    "content",
    [
        "not: rules\n",
        "version: 1\nrules: [{match: x, max: {kernels: 1}}]\n",
        "version: 1\nrules:\n- {match: a/v, accepted: true, size: smoke, max: &m {kernels: 9}}\n"
        "- {match: x, max: *m}\n",
    ],
)
def test_a_file_that_cannot_be_edited_stays_as_it_is(kgate, content):
    kgate.write("baselines/cpu.yml", content)
    add_run(kgate, {"a/v": {"kernels": 5}})
    assert "baselines/cpu.yml" in kgate.refuses("accept")
    assert accepted(kgate) == content


def test_odd_names_round_trip(kgate):
    names = [
        "f(*args)",
        "f(other args)",
        "**",
        "a: b",
        "#x",
        "- y",
        "{z}",
        "'q'",
        '"',
        "\\",
        "null",
    ]
    names += [
        "1,024",
        " pad ",
        "tab\t",
        "line\nbreak",
        "\u2028\u0085\ufeff",
        "日本語",
        "<<",
        "x" * 2000,
    ]
    import_steps(kgate, [[(name, [name] * (i + 1)) for i, name in enumerate(names)]], name="w: #")
    kgate("accept")
    kernels = [c for c in judge(kgate, status=0)["checks"] if c["metric"] == "kernels"]
    assert len(kernels) == len(names) + 2
    assert all(check["value"] == check["limit"] for check in kernels)
    assert kgate.json("accept")["files"][0]["written"] is False


def test_only_chosen_metrics(kgate):
    add_run(kgate, {"a/v": {"kernels": 5, "allocations": 3}})
    kgate("accept", "--metric", "kernels")
    assert only(judge(kgate, status=0), "pass")["metric"] == "kernels"
    assert "exact count" in kgate.refuses("accept", "--metric", "latency_ns")


@pytest.mark.parametrize(
    ("result", "columns", "status"),
    [
        (Result("a/w", {}, state="wrong"), {}, 1),
        (Result("a/w", {}, state="error"), {}, 3),
        (Result("a/w", {"kernels": 1}, state="incomplete"), {}, 3),
        (Result("a/w", {"kernels": 1}), {"complete": False}, 3),
        (Result("a/w", {"kernels": 1}), {"group": "g", "shard": (1, 2)}, 3),
    ],
)
def test_refuses_an_unsound_run(kgate, result, columns, status):
    add_run(kgate, [Result("a/v", {"kernels": 1}), result], **columns)
    kgate("accept", "--loosen", "--reason", "anyway", status=status)
    assert not (kgate.folder / "baselines").exists()


def test_refuses_a_run_without_counts_and_bad_options(kgate):
    add_run(kgate, {"serve": {"latency_ns": 5}}, source="import")
    assert "no exact counts" in kgate("accept", status=3).stderr
    assert "--reason" in kgate.refuses("accept", "--loosen")
    assert "--reason" in kgate.refuses("accept", "--loosen", "--reason", " ")
    assert "--loosen" in kgate.refuses("accept", "--reason", "why")
