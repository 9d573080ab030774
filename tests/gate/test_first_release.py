"""Files that the first release accepted still apply, and `accept` brings them up to date."""

import pytest
from gates import Program, add_run, at, checks, copy, graph, judge, load, step, within

TRAIN = """\
version: 1
rules:
  - match: train
    accepted: true
    device: cuda
    device_name: Test GPU
    max: {kernels: 9, launch_calls: 9, graph_launches: 0, d2h_copies: 4,
          d2h_bytes: 16, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          pageable_copies: 0, memsets: 0, host_syncs: 0, slow_conv_fallbacks: 0,
          layout_transposes: 0, allocations: 0, module_loads: 0}
    steps: {ProfilerStep: 4}
    outside_steps: {kernels: 5, launch_calls: 5}
    launched: {a: 4, log: 4, setup: 1}
  - match: train/ProfilerStep
    accepted: true
    device: cuda
    device_name: Test GPU
    max: {kernels: 1, launch_calls: 1, graph_launches: 0, d2h_copies: 1,
          d2h_bytes: 4, h2d_copies: 0, h2d_bytes: 0, d2d_copies: 0,
          pageable_copies: 0, memsets: 0, host_syncs: 0, slow_conv_fallbacks: 0,
          layout_transposes: 0, allocations: 0, module_loads: 0}
    launched: {a: 1}
"""
SERVE = """\
version: 1
rules:
  - match: serve
    accepted: true
    device: cuda
    device_name: Test GPU
    max: {kernels: 5}
    launched: {a: 5}
  - match: "serve/step[DECODE bs=3]"
    accepted: true
    device: cuda
    device_name: Test GPU
    max: {kernels: 2}
    launched: {a: 2}
  - match: "serve/step[DECODE bs=4]"
    accepted: true
    device: cuda
    device_name: Test GPU
    max: {kernels: 3}
    launched: {a: 3}
"""
STEP = step("a", copy())


@pytest.mark.parametrize(
    ("work", "status"),
    [
        (["setup", [[STEP, "log"]] * 4], 0),
        (["setup", [[STEP, "log"]] * 9], 0),
        (["setup", [[step(graph("a"), copy()), "log"]] * 2], 0),
        (["setup", "more", [[STEP, "log"]] * 2], 1),
        (["setup", [[STEP, "log", "log"]] * 2], 1),
        (["setup", [[step("a", "a", copy()), "log"]] * 2], 1),
    ],
)
def test_steps_and_what_is_outside_them(kgate, work, status):
    path = kgate.write("baselines/train.yml", TRAIN)
    load(kgate, work)
    assert not checks(judge(kgate, status=status), "warn")
    kgate("accept", status=status)
    assert ("between_steps" in path.read_text()) == (status == 0)
    judge(kgate, status=status)


@pytest.mark.parametrize(("kernels", "status"), [((3, 2), 0), ((1, 4), 1)])
def test_names_that_used_to_change(kgate, kernels, status):
    path = kgate.write("baselines/serve.yml", SERVE)
    load(kgate, [within(f"step[DECODE bs={7 + n}]", ["a"] * n) for n in kernels], name="serve")
    judge(kgate, status=status)
    kgate("accept", status=status)
    assert ("bs=3" in path.read_text()) == bool(status)
    judge(kgate, status=status)


@pytest.mark.parametrize(("kernels", "status"), [(4, 0), (3, 1)])
def test_a_total_that_was_stored_without_ranks_compares(kgate, kernels, status):
    gpu = {"device_kind": "cuda", "device_name": "Test GPU"}
    add_run(kgate, {"train": {"kernels": kernels}}, source="import", **gpu)
    load(kgate, *(Program("a", "b", rank=rank) for rank in (0, 1)))
    judge(kgate, "--against", 1, status=status)
    rule = "- {match: train, max_increase: {kernels: 0%}}"
    judge(kgate, "--against", 1, rules=rule, status=status)


@pytest.mark.parametrize(("kernels", "status"), [(1, 0), (0, 1)])
def test_a_count_of_another_definition_does_not_compare(kgate, kernels, status):
    gpu = {"device_kind": "cuda", "device_name": "Test GPU"}
    counts = {"kernels": kernels, "sync_ops": 0, "layout_transposes": 0}
    for _ in range(12):
        add_run(kgate, {"train": counts}, source="import", **gpu)
    run = load(kgate, at(1, "aten::equal", "nchwToFoldedNhwc"))
    judge(kgate, "--against", 1, status=status)
    suspects = {check["metric"] for check in checks(judge(kgate, "--history", status=0), "warn")}
    assert suspects - {None} == ({"kernels"} if status else set())
    kinds = {change["kind"] for change in kgate.json("compare", 1, run)["changes"]}
    assert ("worse" in kinds) == bool(status)
    judge(kgate, "--against", 1, rules="- {match: train, max_increase: {sync_ops: 0%}}", status=3)
