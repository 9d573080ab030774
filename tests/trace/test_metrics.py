"""What each metric counts, and the options that shape the counts."""

import pytest
from chrome_trace import RECORDED, Trace, imported, span, steps
from driver import result


def metrics(kgate, trace, *options, name="w"):
    return result(imported(kgate, trace, *options), name)["metrics"]


def counts(run, metric):
    return {entry["name"]: entry["metrics"][metric] for entry in run["results"]}


def test_steps_give_sums_and_spreads(kgate):
    run = imported(kgate, steps(3).kernel("extra", 250, dur=100))
    step = result(run, "w/ProfilerStep")
    assert step["instances"] == 3
    assert step["metrics"] == {
        "latency_ns": 90_000, "host_time_ns": 270_000, "kernel_time_ns": 112_000, "kernels": 7,
        "launch_calls": 7, "graph_launches": 0, "d2h_copies": 3, "d2h_bytes": 12, "h2d_copies": 0,
        "h2d_bytes": 0, "d2d_copies": 0, "pageable_copies": 3, "memsets": 0, "host_syncs": 3,
        "slow_conv_fallbacks": 0, "layout_transposes": 0, "allocations": 0, "module_loads": 0,
        "d2d_bytes": 0, "net_latency_ns": 90_000, "gpu_busy_ns": 114_000, "comm_time_ns": 0,
        "gpu_idle_ns": 173_000, "comm_exposed_ns": 0,
    }  # fmt: skip
    assert step["per_instance"]["kernels"] == {"min": 2, "median": 2, "max": 3}
    assert step["per_instance"]["latency_ns"]["max"] == 153_000


def test_work_goes_to_the_ranges_open_at_its_launch(kgate):
    trace = Trace().range("a", 10, 10).range("b", 20, 10)
    trace.kernel("at the start", 10, delay=15).kernel("at the end", 20).kernel("between", 30)
    trace.add(span("kernel", "no launch", 12, 1, 0, 7, correlation=99))
    assert counts(imported(kgate, trace), "kernels") == {"w": 4, "w/a": 1, "w/b": 1}


def test_nested_ranges_of_one_name_count_work_once(kgate):
    trace = Trace().range("r", 0, 50).range("r", 10, 10).kernel("k", 12).kernel("k", 30)
    entry = result(imported(kgate, trace), "w/r")
    assert (entry["instances"], entry["metrics"]["kernels"]) == (2, 2)
    assert entry["per_instance"]["kernels"] == {"min": 1, "median": 1.5, "max": 2}


@pytest.mark.parametrize("threads, kernels", [("any", 2), ("same", 1)])
def test_a_range_takes_its_process_or_its_thread(kgate, threads, kernels):
    trace = Trace().range("r", 0, 50).kernel("k", 1).kernel("k", 2, tid=101)
    trace.kernel("k", 3, pid=200, tid=200)
    assert metrics(kgate, trace, "--threads", threads, name="w/r")["kernels"] == kernels


@pytest.mark.parametrize(
    "metric, counted, not_counted",
    [
        (
            "host_syncs",
            "cudaDeviceSynchronize cuCtxSynchronize hipMemcpyWithStream cuMemcpyDtoH_v2_ptds "
            "cudaStreamSynchronize_ptsz_v7000",
            "cudaMemcpyAsync cudaFree cudaStreamWaitEvent cudaMemcpyPeer myStreamSynchronize",
        ),
        ("allocations", "cudaMalloc cuMemAlloc_v2 cudaHostAlloc hipMalloc", "cudaFree cuMemMap"),
        ("module_loads", "cuModuleLoadDataEx cuLibraryLoadData", "cuModuleGetLoadingMode"),
    ],
)
def test_calls_are_told_by_name(kgate, metric, counted, not_counted):
    trace = Trace().range("yes", 0, 50).range("no", 50, 50)
    for start, names in ((0, counted), (50, not_counted)):
        for i, name in enumerate(names.split()):
            trace.call(name, start + 2 * i)
    found = counts(imported(kgate, trace), metric)
    assert (found["w/yes"], found["w/no"]) == (len(counted.split()), 0)


def test_a_call_recorded_twice_counts_once(kgate):
    trace = Trace().call("cudaMemcpy", 0, 9)
    trace.add(span("cuda_runtime", "cudaMemcpy_v3020", 1, 7, correlation=1))
    trace.call("cudaGraphLaunch", 20, 9).record("kernel", "a", 30, 1).record("kernel", "b", 32, 1)
    trace.add(span("cuda_driver", "cuGraphLaunch", 21, 7, correlation=2))
    found = metrics(kgate, trace)
    assert [found[m] for m in ("host_syncs", "launch_calls", "graph_launches")] == [1, 1, 1]


def test_fallbacks_and_transposes_are_told_by_kernel_name(kgate):
    trace = Trace().op("aten::slow_conv3d", 0, 20).kernel("at::native::vol2col_kernel<float>", 1)
    trace.kernel("at::native::im2col_kernel<float>", 5).kernel("cudnn::im2col4d_kernel", 30)
    trace.op("aten::im2col", 40, 5).kernel("at::native::im2col_kernel<float>", 41)
    for i, name in enumerate(["x::nchwToNhwcKernel", "batched_transpose_32", "triton_transpose"]):
        trace.kernel(name, 50 + i)
    found = metrics(kgate, trace)
    assert (found["slow_conv_fallbacks"], found["layout_transposes"]) == (2, 2)


@pytest.mark.parametrize(
    "file, metric, value",
    [
        ("patch_embed_before", "slow_conv_fallbacks", 5),
        ("patch_embed_after", "slow_conv_fallbacks", 0),
        ("mask_before", "sync_ops", 20),
        ("mask_after", "sync_ops", 0),
    ],
)
def test_a_cpu_trace_has_operators_and_no_gpu_figures(kgate, file, metric, value):
    run = kgate.json("import", RECORDED / f"{file}.json.gz")
    found = result(run, f"{file}/forward")["metrics"]
    assert found[metric] == value and run["device"]["kind"] == "cpu"
    assert set(found) == {
        "latency_ns", "host_time_ns", "sync_ops", "slow_conv_fallbacks", "operators",
        "compiled_regions", "compilations",
    }  # fmt: skip


def test_what_a_trace_cannot_tell_is_absent(kgate):
    unplaced = Trace().range("r", 0, 9).add(span("kernel", "k", 1, 1, 0, 7, correlation=1))
    run = imported(kgate, unplaced)
    assert result(run, "w")["metrics"]["kernels"] == 1
    assert "host_syncs" not in result(run, "w")["metrics"]
    assert "kernels" not in result(run, "w/r")["metrics"]
    assert "pageable_copies" not in metrics(kgate, Trace().copy("HtoD (Host -> Device)", 0, 8))


def test_launches_without_any_kernel_are_a_loss(kgate):
    run = imported(kgate, Trace().call("cudaLaunchKernel", 0))
    assert not run["complete"] and "kernels" not in result(run, "w")["metrics"]


@pytest.mark.parametrize("cause", ["unfinished", "unrecorded"])
def test_a_cut_instance_is_summed_but_not_judged(kgate, cause):
    trace = steps(2)
    if cause == "unfinished":
        trace.range("ProfilerStep#2", 200, 30, finished=False).kernel("k", 201)
    else:
        trace.range("ProfilerStep#2", 200, 30).kernel("k", 201).call("cudaLaunchKernel", 210)
    step = result(imported(kgate, trace), "w/ProfilerStep")
    assert (step["instances"], step["metrics"]["kernels"]) == (3, 5)
    assert step["per_instance"]["kernels"]["min"] == 2


def test_skip_cuts_everything_before_an_instance(kgate):
    trace = steps(3).range("all", 0, 300).range("a:b", 0, 5).range("a:b", 195, 2)
    run = imported(kgate, trace, "--skip", "ProfilerStep:2")
    assert counts(run, "kernels") == {"w": 2, "w/all": 2, "w/ProfilerStep": 2}
    assert result(run, "w/all")["metrics"]["host_time_ns"] == 100_000
    assert result(run, "w/all")["per_instance"] == {}
    assert metrics(kgate, trace, "--skip", "a:b:1")["kernels"] == 2


def test_each_process_skips_its_own_warm_up(kgate):
    trace = Trace()
    for pid, start in ((1, 0), (2, 500)):
        for step in range(2):
            where = {"pid": pid, "tid": pid}
            trace.range("step", start + 10 * step, 9, **where).kernel(
                "k", start + 10 * step, **where
            )
    assert result(imported(kgate, trace, "--skip", "step:1"), "w/step")["instances"] == 2


def test_fold_gives_one_name(kgate):
    trace = Trace().range("run_0(8)", 0, 9).range("run_0(16)", 10, 9).range("run_1(8)", 20, 9)
    trace.kernel("k", 1).kernel("k", 11)
    run = imported(kgate, trace, "--fold", "decode=run_0(*")
    assert counts(run, "kernels") == {"w": 2, "w/decode": 2, "w/run_1(8)": 0}
    run = imported(kgate, trace, "--fold", "decode=run_0(*", "--skip", "decode:1")
    assert result(run, "w/decode")["instances"] == 1


def test_ignore_keeps_work_out_of_enclosing_ranges_only(kgate):
    trace = Trace().range("step", 0, 90).range("log", 50, 30).range("item", 55, 10)
    trace.copy("DtoH (Device -> Pinned)", 10, 4).copy("DtoH (Device -> Pinned)", 56, 4)
    run = imported(kgate, trace, "--ignore", "log")
    assert counts(run, "d2h_copies") == {"w": 1, "w/step": 1, "w/log": 1, "w/item": 1}


def test_options_are_stored_with_the_run(kgate):
    options = ["--threads", "same", "--skip", "step:1", "--fold", "step=ProfilerStep"]
    assert imported(kgate, steps(2), *options)["warnings"] == []
    settings = kgate.json("show")["settings"]
    assert settings == {"threads": "same", "skip": "step:1", "fold": "step=ProfilerStep"}


@pytest.mark.parametrize("option, value", [("--fold", "a=nothing*"), ("--ignore", "nothing")])
def test_a_pattern_that_matches_nothing_is_reported(kgate, option, value):
    assert imported(kgate, steps(1), option, value)["warnings"] == [
        f"{option} '{value}' matches no range"
    ]


@pytest.mark.parametrize(
    "option, value, cause",
    [
        ("--skip", "ProfilerStep", "RANGE:N"),
        ("--skip", "ProfilerStep:-1", "RANGE:N"),
        ("--skip", "ProfilerStep:2", "has 2 of that range"),
        ("--skip", "other:0", "has 0 of that range"),
        ("--fold", "decode", "NAME=PATTERN"),
        ("--fold", "=x", "NAME=PATTERN"),
        ("--threads", "all", "any or same"),
        ("--name", "a/b", "--name"),
        ("--trace-out", ".", "folder"),
        ("--trace-out", "kgate.db", "replace the store"),
        ("--trace-out", "trace.json", "replace an input"),
    ],
)
def test_a_bad_option_is_refused(kgate, option, value, cause):
    kgate.write("trace.json", steps(2).text())
    assert cause in kgate.refuses("import", "trace.json", option, value)


@pytest.mark.parametrize(
    "kernel, op, fallbacks, transposes",
    [
        ("void at::native::col2im_kernel<float>(long)", "aten::slow_conv_transpose2d", 1, 0),
        ("void at::native::col2im_kernel<float>(long)", "aten::col2im", 0, 0),
        ("_ZN2at6native13vol2im_kernelIffEEvj", "aten::conv_transpose3d", 1, 0),
        ("_ZN6vision3ops24deformable_im2col_kernelIfiEEvi", "torchvision::deform_conv2d", 0, 0),
        ("ops::deformable_im2col_kernel<float>", "torchvision::deform_conv2d", 0, 0),
        ("im2col_kernel_fused", "aten::conv2d", 0, 0),
        ("naive_conv_fwd_nchw_float", "aten::miopen_convolution", 1, 0),
        ("my_naive_conv_fwd", "aten::conv2d", 0, 0),
        ("cudnn::foldedNhwcToNchwKernel<half>", "aten::cudnn_convolution", 0, 1),
        ("cudnn::nchwToFoldedNhwcKernel<half>", "aten::cudnn_convolution", 0, 1),
    ],
)
def test_a_fallback_is_a_whole_word_outside_an_explicit_fold(
    kgate, kernel, op, fallbacks, transposes
):
    found = metrics(kgate, Trace().op(op, 0, 9).kernel(kernel, 1))
    assert (found["slow_conv_fallbacks"], found["layout_transposes"]) == (fallbacks, transposes)


@pytest.mark.parametrize(
    "nest, reads",
    [
        (["aten::_unique2"], 1),
        (["aten::unique_consecutive"], 1),
        (["aten::equal"], 1),
        (["aten::equal", "aten::item", "aten::_local_scalar_dense"], 1),
        (["aten::masked_select", "aten::index", "aten::nonzero"], 1),
        (["aten::eq"], 0),
        (["aten::nonzero_static"], 0),
    ],
)
def test_a_value_that_is_read_counts_once(kgate, nest, reads):
    trace = Trace()
    for depth, name in enumerate(nest):
        trace.op(name, depth, 20 - 2 * depth)
    found = metrics(kgate, trace)
    assert (found["sync_ops"], found["operators"]) == (reads, len(nest))


def test_compiled_regions_compilations_and_lazy_loads_are_counted(kgate):
    trace = Trace().range("r", 0, 99).range("_compile.compile_inner (dynamo_timed)", 1, 20)
    trace.range("create_aot_dispatcher_function (dynamo_timed)", 2, 10)
    trace.op("TorchDynamo Cache Lookup", 25).op("Torch-Compiled Region: 0/1", 30, 9)
    trace.op("Torch-Compiled Region: 1/0", 40, 20).call("cudaLaunchKernel", 41, 10)
    trace.record("kernel", "k", 55, 1).add(span("overhead", "Lazy Function Loading", 42, 5, -1, 0))
    found = metrics(kgate, trace, name="w/r")
    assert [found[m] for m in ("compiled_regions", "compilations", "module_loads")] == [2, 1, 1]


def test_device_copies_have_a_size(kgate):
    trace = Trace().kernel("k", 0).copy("DtoD (Device -> Device)", 5, 4096)
    assert metrics(kgate, trace.copy("HtoD (Pinned -> Device)", 9, 8))["d2d_bytes"] == 4096


@pytest.mark.parametrize(
    "spellings, name",
    [
        (
            ["## Call CompiledFxGraph fab3 ##", "## Call CompiledFxGraph fz ##"],
            "## Call CompiledFxGraph KEY ##",
        ),
        (
            ["execute_context_1(80_0)_generation_0(0)", "execute_context_2(7_9)_generation_5(5)"],
            "execute_context_N(N_N)_generation_N(N)",
        ),
        (["step[DECODE bs=3]", "step[DECODE bs=240]"], "step[DECODE bs=N]"),
        (
            ["execute_context_0(0)_generation_9(9)", "execute_context_0(0)_generation_10(10)"],
            "execute_context_0(0)_generation_N(N)",
        ),
        (
            ["execute_context_1(80)_generation_0(0)", "execute_context_2(7)_generation_5(5)"],
            "execute_context_N(N)_generation_N(N)",
        ),
        (
            [f"[Executor] _forward_step {n}: 0 ctx reqs, {n + 1} gen reqs" for n in (0, 41)],
            "[Executor] _forward_step N: 0 ctx reqs, N gen reqs",
        ),
    ],
)
def test_names_that_change_are_one_range(kgate, spellings, name):
    trace = Trace().range(spellings[0], 0, 5).range(spellings[1], 10, 5).range("layer_7", 20, 5)
    found = {entry["name"]: entry["instances"] for entry in imported(kgate, trace)["results"]}
    assert found == {"w": 1, f"w/{name}": 2, "w/layer_7": 1}
    assert result(imported(kgate, trace, "--fold", f"x={spellings[0]}"), "w/x")["instances"] == 1
    assert len(imported(kgate, trace, "--ignore", name)["warnings"]) == 0
