"""Each rule has a trace that triggers it and a near miss that does not."""

import json

import pytest
from chrome_trace import RECORDED, Trace, imported, span, steps
from written_trace import CHANNELS_FIRST, VENDOR_CALL, DryTrace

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


LOADER = "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"


def data_loader(hit):
    trace = Trace().kernel("before", 0, dur=10 if hit else 900)
    return trace.range(LOADER, 20, 800).kernel("after", 830)


def explicit_sync(hit):
    trace = Trace().kernel("before", 0, dur=900)
    if hit:
        trace.call("cudaDeviceSynchronize", 2, 903)
    return trace.kernel("after", 1500)


def held_up(hit):
    return Trace().kernel("before", 0).kernel("after", 2 if hit else 900, delay=901 if hit else 3)


def host_bound(hit):
    trace = Trace()
    for i in range(5):
        trace.kernel("gemm", 300 * i, dur=50 if hit else 310)
    return trace


def blocking_upload(hit):
    trace = Trace().kernel("before", 0, dur=900).op("aten::copy_", 5, 905 if hit else 3)
    trace.call("cudaMemcpyAsync", 6).record("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 903, 1)
    return trace.call("cudaStreamSynchronize", 9, 897).kernel("after", 1200)


def copy_kernels(hit):
    trace = Trace().kernel("CatArrayBatchedCopy", 0, dur=400 if hit else 40)
    return trace.kernel("gemm", 2, dur=5000, delay=401 if hit else 41)


def unfused_elementwise(hit):
    trace = Trace()
    for i, name in enumerate(["elementwise_kernel", "elementwise_kernel" if hit else "gemm"] * 2):
        trace.kernel(name, 300 * i, dur=300)
    return trace


def cpu_node(hit):
    def node(ts, dur, op, provider):
        args = {"op_name": op, "provider": f"{provider}ExecutionProvider", "output_size": "64"}
        return span("Node", f"{op}_kernel_time", ts, dur, **args)

    return Trace().add(
        node(1, 100, "Conv", "CUDA"),
        node(102, 30, "MemcpyToHost", "CUDA"),
        node(133, 700 if hit else 5, "Unique", "CPU"),
        node(840, 40, "MemcpyFromHost", "CUDA"),
        span("Session", "model_run", 0, 900),
    )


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
        ("data-loader", data_loader),
        ("explicit-sync", explicit_sync),
        ("held-up", held_up),
        ("host-bound", host_bound),
        ("blocking-upload", blocking_upload),
        ("copy-kernels", copy_kernels),
        ("unfused-elementwise", unfused_elementwise),
        ("cpu-node", cpu_node),
    ],
)
def test_a_rule_and_its_near_miss(kgate, rule, make):
    (found,) = findings(kgate, make(True), rule)
    assert found["evidence"] and found["remedy"] and found["cost_ns"] > 0
    assert found["events"] == 1 or rule != "late-compile"
    assert findings(kgate, make(False), rule) == []


def costs_us(kgate, trace):
    imported(kgate, trace)
    return {found["rule"]: found["cost_ns"] / 1000 for found in kgate.json("diagnose")["findings"]}


def item_after(queued_us, next_us):
    """A kernel, an .item() that waits for it, and another kernel."""
    trace = Trace().range("decode", 0, next_us + 10).kernel("before", 0, dur=queued_us)
    for name, start in [("serve.py(41): sample", 7), ("torch/_tensor.py(9): __bool__", 8)]:
        trace.add(span("python_function", name, start, queued_us + 20 - 2 * start))
    trace.op("aten::item", 9, queued_us - 4).op("aten::_local_scalar_dense", 9.5, queued_us - 5)
    trace.call("cudaMemcpyAsync", 10, queued_us - 7)
    trace.record("gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", queued_us + 3, 1, bytes=4)
    return trace.call("cudaStreamSynchronize", queued_us + 3, 1).kernel("after", next_us)


def test_a_sync_names_its_place_and_costs_the_idle_time_that_follows_it_once(kgate):
    imported(kgate, item_after(9000, 14001))
    (found,) = kgate.json("diagnose")["findings"]
    assert (found["rule"], found["name"], found["suite"]) == (
        "hidden-sync",
        "w/decode",
        "mask-index",
    )
    assert (found["op"], found["source"]) == ("aten::item", "serve.py:41")
    assert (found["events"], found["cost_ns"]) == (1, 5_000_000)
    assert "aten::item at serve.py:41" in kgate("diagnose").stdout


def test_a_sync_costs_no_more_than_it_held_the_host_back(kgate):
    assert costs_us(kgate, item_after(1006, 21007)) == {"hidden-sync": 1000, "idle-gap": 19000}


def test_a_loader_takes_its_time_from_the_sync_before_it(kgate):
    trace = item_after(9000, 14001).range(LOADER, 9100, 4800)
    assert costs_us(kgate, trace) == {"data-loader": 4800, "hidden-sync": 200}


def test_a_gap_is_cut_where_its_work_was_launched(kgate):
    trace = Trace().kernel("before", 0).kernel("after", 2004, delay=7001)
    assert costs_us(kgate, trace) == {"held-up": 7000, "idle-gap": 2000}


def test_a_gpu_that_another_process_fills_is_not_idle(kgate):
    trace = Trace().kernel("mine", 0).kernel("theirs", 2, dur=5000, pid=200).kernel("mine", 5002)
    assert costs_us(kgate, trace) == {}


def test_a_load_within_a_launch_costs_the_stall(kgate):
    trace = steps(3).call("cudaLaunchKernel", 230, 30).record("kernel", "new", 261, 2)
    trace.add(span("overhead", "Lazy Function Loading", 232, 25, pid=-1, tid=0))
    (found,) = findings(kgate, trace, "late-compile")
    assert (found["name"], found["cost_ns"]) == ("w/ProfilerStep", 25_000)


def test_a_fallback_takes_its_launches_from_the_storm(kgate):
    trace = Trace().op("aten::slow_conv_dilated3d", 0, 400)
    for i in range(40):
        trace.kernel("gemv" if i % 2 else "vol2col_kernel", 10 * i + 1)
    assert costs_us(kgate, trace) == {"slow-conv": 39 * 10 + 2}


def test_work_on_two_streams_is_charged_once(kgate):
    trace = Trace().kernel("nchwToNhwc", 0, dur=100).call("cudaLaunchKernel", 2)
    trace.add(span("kernel", "nhwcToNchw", 53, 100, 0, 8, correlation=trace.correlation))
    assert costs_us(kgate, trace) == {"layout-transposes": 150}


def test_a_node_on_the_cpu_costs_its_copies_too(kgate):
    (found,) = findings(kgate, cpu_node(True), "cpu-node")
    assert (found["op"], found["cost_ns"]) == ("Unique", 770_000)


def test_a_dry_run_is_ranked_by_count_and_has_no_costs(kgate):
    trace = DryTrace().kernel("direct_copy_kernel", 1).kernel("direct_copy_kernel", 3)
    for start in 10, 5000:
        trace.add("user_annotation", "step", start, 90)
        trace.add("python_function", "model.py(8): forward", start + 1, 80)
        trace.kernel("conv", start + 2, flags=VENDOR_CALL | CHANNELS_FIRST)
        for i in range(20):
            trace.kernel("elementwise_kernel", start + 5 + 3 * i)
    imported(kgate, trace.text())
    report = kgate.json("diagnose")
    assert [(f["rule"], f["events"], f["cost_ns"], f["source"]) for f in report["findings"]] == [
        ("unfused-elementwise", 40, None, "model.py:8"),
        ("layout-transposes", 2, None, "model.py:8"),
    ]
    assert {"idle-gap", "launch-storm"} <= {entry["rule"] for entry in report["unchecked"]}
    assert report["device"]["kind"] == "dry" and kgate("diagnose").stdout.startswith("Dry run")


def test_other_tools_results_cannot_be_diagnosed(kgate):
    imported(kgate, json.dumps({"conv": {"kernels": {"value": 2}}}))
    assert "no trace" in kgate("diagnose", status=3).stderr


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


@pytest.mark.parametrize(
    ("launches", "interruption", "events"),
    [(100, None, 200), (99, None, 0), (120, "wait", 0), (120, "large kernel", 0)],
)
def test_a_step_that_one_graph_could_hold(kgate, launches, interruption, events):
    trace = Trace()
    for step in range(3):
        at = 2000 * step
        trace.range(f"ProfilerStep#{step}", at, 1900)
        for i in range(launches):
            large = interruption == "large kernel" and i == 60
            trace.kernel("small", at + 1 + 10 * i, dur=101 if large else 2)
            if interruption == "wait" and i == 60:
                trace.call("cudaStreamSynchronize", at + 5 + 10 * i)
        trace.call("cudaStreamSynchronize", at + 1800)
    found = findings(kgate, trace, "eager-step")
    assert sum(finding["events"] for finding in found) == events
