"""Each rule has a trace that triggers it and a near miss that does not."""

import pytest
from chrome_trace import RECORDED, Trace, imported, span, steps

PINNED_DOWNLOAD = "DtoH (Device -> Pinned)"


def findings(kgate, trace, rule, *options):
    imported(kgate, trace, *options)
    return [found for found in kgate.json("diagnose")["findings"] if found["rule"] == rule]


def hidden_sync(hit):
    trace = Trace().kernel("before", 0).copy(PINNED_DOWNLOAD, 10, 4)
    if not hit:
        trace.kernel("overlapping", 12)
    return trace.call("cudaStreamSynchronize", 14, 6).kernel("after", 110)


def large_download(hit):
    trace = Trace().kernel("before", 0).copy(PINNED_DOWNLOAD, 10, 65536 if hit else 65537)
    return trace.call("cudaStreamSynchronize", 14, 6).kernel("after", 110)


def slow_conv(hit):
    trace = Trace().op("aten::slow_conv_dilated2d" if hit else "aten::im2col", 0, 50)
    return trace.kernel("void at::native::im2col_kernel<float>()", 1)


def layout_transposes(hit):
    return Trace().kernel("nchwToNhwcKernel" if hit else "sm90_xmma_fprop_nhwc_transpose", 0)


def launch_storm(hit):
    trace = Trace()
    for i in range(16 if hit else 15):
        trace.kernel("tiny", 10 * i)
    return trace


def graph_replay(hit):
    trace = Trace().call("cudaGraphLaunch", 0)
    for i in range(40):
        if hit:
            trace.call("cudaLaunchKernel", 10 * i + 2)
        trace.record("kernel", "tiny", 10 * i + 5, 2)
    return trace


def repeated_upload(hit):
    trace = Trace().range("step", 0, 200)
    for i in range(8):
        trace.copy("HtoD (Pinned -> Device)", 10 * i + 1, 64 if hit else 64 + i)
    return trace


def tiny_copies(hit):
    trace = Trace()
    for i in range(32):
        trace.copy("DtoD (Device -> Device)", 10 * i, 2 if hit else 8192)
    return trace


def pageable_copy(hit):
    return Trace().copy(f"HtoD ({'Pageable' if hit else 'Pinned'} -> Device)", 0, 1 << 20)


def unfused_attention(hit):
    names = ["nvjet_tst_64x8", "scale", "softmax_warp_forward", "cast" if hit else "topk", "sgemm"]
    trace = Trace()
    for i, name in enumerate(names):
        trace.kernel(name, 10 * i)
    return trace


def linear_layers(hit):
    product = "aten::bmm" if hit else "aten::addmm"
    trace = Trace().op(product, 0, 5).kernel("sgemm", 1).kernel("softmax_warp_forward", 10)
    return trace.op(product, 20, 5).kernel("sgemm", 21)


def allocation_in_loop(hit):
    return steps(3).call("cudaMalloc", 150 if hit else 50, 9)


def churn_without_ranges(hit):
    trace = Trace()
    for i in range(12):
        trace.call("cudaMalloc", 20 * i).kernel("work", 20 * i + 2)
        if hit:
            trace.call("cudaFree", 20 * i + 10)
    return trace


def late_load(hit):
    return steps(3).call("cuModuleLoadData", 250 if hit else 50, 9)


def recompilation(hit):
    trace = steps(3).op("entire_frame_compile", 120 if hit else 20, 30)
    return trace.op("_compile.compile_inner (dynamo_timed)", 121 if hit else 21, 28)


def idle_gap(hit):
    return Trace().kernel("before", 0).kernel("after", 1002 if hit else 1001)


@pytest.mark.parametrize(
    ("rule", "make"),
    [
        ("hidden-sync", hidden_sync),
        ("hidden-sync", large_download),
        ("slow-conv", slow_conv),
        ("layout-transposes", layout_transposes),
        ("launch-storm", launch_storm),
        ("launch-storm", graph_replay),
        ("repeated-upload", repeated_upload),
        ("tiny-copies", tiny_copies),
        ("pageable-copy", pageable_copy),
        ("unfused-attention", unfused_attention),
        ("unfused-attention", linear_layers),
        ("allocation-in-loop", allocation_in_loop),
        ("allocation-in-loop", churn_without_ranges),
        ("late-compile", late_load),
        ("late-compile", recompilation),
        ("idle-gap", idle_gap),
    ],
)
def test_a_rule_and_its_near_miss(kgate, rule, make):
    (found,) = findings(kgate, make(True), rule)
    assert found["evidence"] and found["remedy"] and found["cost_ns"] > 0
    assert found["events"] == 1 or rule != "late-compile"
    assert findings(kgate, make(False), rule) == []


def test_a_sync_names_its_place_and_costs_the_idle_time_that_follows_it_once(kgate):
    trace = Trace().range("decode", 0, 6000).kernel("before", 0)
    for name, start in [("serve.py(41): sample", 7), ("torch/_tensor.py(9): __bool__", 8)]:
        trace.add(span("python_function", name, start, 40 - 2 * start))
    trace.op("aten::item", 9, 13).op("aten::_local_scalar_dense", 9.5, 12)
    trace.copy("DtoH (Device -> Pageable)", 10, 4).call("cudaStreamSynchronize", 14, 6)
    imported(kgate, trace.kernel("after", 5010))
    (found,) = kgate.json("diagnose")["findings"]
    assert (found["rule"], found["name"], found["suite"]) == (
        "hidden-sync",
        "w/decode",
        "mask-index",
    )
    assert (found["op"], found["source"]) == ("aten::item", "serve.py(41): sample")
    assert (found["events"], found["cost_ns"]) == (1, 5_000_000)
    assert "aten::item at serve.py(41): sample" in kgate("diagnose").stdout


def test_a_cpu_trace_spares_the_scalars_that_stay_on_the_host(kgate):
    trace = Trace().range("Optimizer.step#AdamW.step", 0, 9).op("aten::_local_scalar_dense", 1)
    trace.range("log", 10, 9).op("aten::_local_scalar_dense", 11)
    (found,) = findings(kgate, trace, "hidden-sync")
    assert (found["name"], found["cost_ns"]) == ("w/log", None)


def test_a_gap_is_blamed_on_what_the_host_was_doing(kgate):
    trace = Trace().range("step", 0, 9000).kernel("before", 1, dur=500)
    trace.range("next_batch", 100, 8000).op("aten::stack", 200, 10).kernel("after", 8200)
    (found,) = findings(kgate, trace, "idle-gap")
    assert (found["name"], found["cost_ns"]) == ("w/next_batch", (8203 - 504) * 1000)


def test_findings_come_costliest_first_and_ignored_ranges_give_none(kgate):
    trace = Trace().range("known", 0, 10).kernel("nchwToNhwc", 1, dur=30)
    trace.kernel("im2col_kernel", 40, dur=7).kernel("nhwcToNchw", 50, dur=3)
    imported(kgate, trace)
    costs = [found["cost_ns"] for found in kgate.json("diagnose")["findings"]]
    assert costs == [30_000, 7_000, 3_000]
    assert len(findings(kgate, trace, "layout-transposes", "--ignore", "known")) == 1


@pytest.mark.parametrize(("name", "rule"), [("patch_embed", "slow-conv"), ("mask", "hidden-sync")])
def test_a_real_cpu_trace_before_and_after_its_fix(kgate, name, rule):
    kgate("import", RECORDED / f"{name}_before.json.gz")
    before = kgate.json("diagnose")
    assert rule in {found["rule"] for found in before["findings"]}
    assert "idle-gap" in {entry["rule"] for entry in before["unchecked"]}
    assert "idle-gap" in kgate("diagnose").stdout.split("Could not look")[1]
    kgate("import", RECORDED / f"{name}_after.json.gz")
    assert kgate.json("diagnose")["findings"] == []


@pytest.mark.parametrize(
    ("suite", "rule", "fix", "shrinks_to"),
    [
        ("mask-index", "hidden-sync", "optimized", 30),
        ("patch-embed", "slow-conv", "optimized", 0),
        ("patch-embed", "tiny-copies", "optimized", 0),
        ("position-ids", "repeated-upload", "optimized", 4),
        ("vae-decode", "layout-transposes", "optimized", 0),
        ("vae-encode", "layout-transposes", "optimized", 0),
        ("pos-embed", "launch-storm", "fused", 0),
    ],
)
def test_each_baseline_triggers_its_rule_and_the_fix_shrinks_it(
    kgate, suite, rule, fix, shrinks_to
):
    # Thousands of the smallest kernels, so that a busy machine still leaves runs of short ones.
    shape = ["--set", "images=100", "--set", "shapes=1,2,2"] if suite == "pos-embed" else []
    kgate("run", suite, "--rounds", 0, *shape, env={"KGATE_STRICT": "0"})
    found = kgate.json("diagnose")["findings"]
    assert "unfused-attention" not in {entry["rule"] for entry in found}

    def events(variant):
        own = [entry for entry in found if entry["name"].split("/")[1] == variant]
        return sum(entry["events"] for entry in own if entry["rule"] == rule)

    assert events("baseline") > shrinks_to >= events(fix)
