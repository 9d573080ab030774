"""Nsight Systems, ONNX Runtime, vLLM and Bencher."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from chrome_trace import RECORDED, imported, span
from driver import result

FIRST, SECOND = 1 << 24, 2 << 24

NSIGHT = f"""
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'gemm'), (3, 'cudaMemcpy'),
    (4, 'cudaMemcpy_v3020'), (5, 'other'), (6, 'SECRET_TOKEN=1');
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 11, {FIRST + 1}, 1, 1),
    (12, 13, {SECOND + 2}, 1, 1), (20, 29, {FIRST + 1}, 2, 3), (21, 28, {FIRST + 1}, 2, 4);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL
    (deviceId, start, end, globalPid, correlationId, demangledName, streamId);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, 15, 18, {FIRST}, 1, 2, 7),
    (1, 15, 19, {SECOND}, 1, 2, 7);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY
    (start, end, globalPid, correlationId, bytes, copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (22, 27, {FIRST}, 2, 64, 2, 2, 0),
    (40, 41, {FIRST}, 0, 4096, 11, 4, 4);
CREATE TABLE NVTX_EVENTS (start, end, eventType, text, textId, globalTid);
INSERT INTO NVTX_EVENTS VALUES (0, 30, 59, 'step, seq = 4', NULL, {FIRST + 1}),
    (0, 30, 60, NULL, 5, {SECOND + 2}), (19, 30, 59, 'aten::nonzero, op_id = 7', NULL, {FIRST + 1}),
    (1, NULL, 34, 'mark', NULL, {FIRST + 1}), (2, NULL, 59, 'never ended', NULL, {FIRST + 1});
CREATE TABLE TARGET_INFO_GPU (id, name);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'Some GPU');
"""


def export(kgate, more="", name="report.sqlite"):
    with closing(sqlite3.connect(kgate.folder / name)) as database:
        database.executescript("PRAGMA synchronous = OFF;" + NSIGHT + more)
    return kgate.folder / name


@pytest.mark.parametrize("packed", [False, True])
def test_an_nsight_export(kgate, packed):
    path = export(kgate, "PRAGMA journal_mode = WAL;", name="a?b#c%20.sqlite")
    if packed:
        path.write_bytes(gzip.compress(path.read_bytes()))
    run = kgate.json("import", "--name", "w", path.name)
    assert run["complete"] and run["device"] == {"kind": "cuda", "name": "Some GPU"}
    assert {entry["name"] for entry in run["results"]} == {"w", "w/step", "w/other"}
    step = result(run, "w/step")["metrics"]
    wanted = {"kernel_time_ns": 3, "d2h_bytes": 64, "pageable_copies": 1, "host_syncs": 1}
    assert step | wanted == step and step["sync_ops"] == 1
    assert result(run, "w/other")["metrics"]["kernel_time_ns"] == 4
    assert result(run, "w")["metrics"]["h2d_copies"] == 0
    assert b"SECRET_TOKEN" not in kgate.db.read_bytes()
    assert not list(kgate.folder.glob("a*-*"))


@pytest.mark.parametrize(
    "change, cause",
    [
        (
            "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start);"
            "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (1);",
            "--cuda-graph-trace=node",
        ),
        ("DELETE FROM StringIds WHERE id = 4;", "1 of its events lack"),
        ("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL;", "no record of any kernel"),
    ],
)
def test_an_export_that_lacks_work_is_incomplete(kgate, change, cause):
    run = kgate.json("import", export(kgate, change))
    assert not run["complete"] and cause in run["warnings"][0]


def test_an_exports_views_are_not_run(kgate):
    endless = """CREATE VIEW CUPTI_ACTIVITY_KIND_MEMSET AS WITH RECURSIVE n(start) AS
        (SELECT 1 UNION ALL SELECT start + 1 FROM n) SELECT start FROM n;"""
    assert result(kgate.json("import", export(kgate, endless)), "report")["metrics"]["memsets"] == 0


def test_a_report_beside_its_export_is_passed_over(kgate):
    kgate.write("job/report.nsys-rep", "NVIDIA Tegra Profiler Report")
    export(kgate, name="job/report.sqlite")
    assert result(kgate.json("import", "job"), "job")["metrics"]["kernels"] == 2


def test_a_store_is_no_export(kgate):
    kgate("import", export(kgate))
    assert "kgate merge" in kgate.refuses("import", "kgate.db")


def test_onnx_runtime_on_a_cpu(kgate):
    run = kgate.json("import", "--name", "w", RECORDED / "ort_cpu.json.gz")
    entry = result(run, "w/model_run")
    assert run["complete"] and entry["instances"] == 5
    assert entry["per_instance"]["model_nodes"] == {"min": 7, "median": 7, "max": 7}
    assert set(entry["metrics"]) == {
        "latency_ns",
        "host_time_ns",
        "model_nodes",
        "cpu_fallback_nodes",
    }


def node(name, ts, op_name, provider="CUDA"):
    args = {"op_name": op_name, "provider": f"{provider}ExecutionProvider", "output_size": "16"}
    return span("Node", name, ts, 1, **args)


ONNX_ON_GPU = [
    node("down_fence_before", 1, "MemcpyToHost"),
    node("down_kernel_time", 2, "MemcpyToHost"),
    node("loop_kernel_time", 4, "Transpose", "CPU"),
    node("up_kernel_time", 6, "MemcpyFromHost"),
    span("Kernel", "MemcpyDeviceToHost", 2, 1, -1, -1, op_name="MemcpyToHost"),
    span("Kernel", "gemm", 7, 1, -1, -1, op_name="Gemm"),
    span("Session", "model_run", 0, 10),
]


def test_onnx_runtime_on_a_gpu(kgate):
    run = imported(kgate, json.dumps(ONNX_ON_GPU))
    assert run["complete"] and run["device"]["kind"] == "cuda"
    assert result(run, "w/model_run")["metrics"] == {
        "latency_ns": 10_000, "host_time_ns": 10_000, "d2h_copies": 1, "d2h_bytes": 16,
        "h2d_copies": 1, "h2d_bytes": 16, "model_nodes": 3, "cpu_fallback_nodes": 1,
    }  # fmt: skip
    assert result(run, "w")["metrics"]["kernels"] == 1


def test_an_onnx_profile_that_stops_within_a_run_is_incomplete(kgate):
    run = imported(kgate, json.dumps([*ONNX_ON_GPU, node("next_kernel_time", 12, "Gemm")]))
    assert not run["complete"] and "stops within a run" in run["warnings"][0]


SERVING = {
    "date": "20260101-120000", "model_id": "org/model", "num_prompts": 100, "request_rate": "inf",
    "max_concurrency": None, "duration": 12.5, "completed": 100, "total_input_tokens": 9000,
    "request_throughput": 8.0, "request_goodput": None, "output_throughput": 1024.5,
    "generated_texts": ["a private answer"], "mean_ttft_ms": 41.5, "p99.9_itl_ms": 9.25,
    "std_tpot_ms": float("nan"),
}  # fmt: skip


def better_when_higher(kgate):
    with closing(sqlite3.connect(kgate.db)) as store:
        return {
            name for (name,) in store.execute("SELECT metric FROM metrics WHERE higher_is_better")
        }


def test_a_vllm_result(kgate):
    run = imported(kgate, json.dumps(SERVING))
    entry = result(run, "w")
    assert run["complete"] and not run["traced"]
    assert entry["params"] == {"model_id": "org/model", "num_prompts": 100, "request_rate": "inf"}
    assert entry["metrics"] == {
        "request_throughput": 8, "output_throughput": 1024.5, "mean_ttft_ms": 41.5,
        "p99.9_itl_ms": 9.25,
    }  # fmt: skip
    assert better_when_higher(kgate) == {"request_throughput", "output_throughput"}
    assert b"private answer" not in kgate.db.read_bytes()


def test_appended_vllm_results_differ_in_their_load(kgate):
    lines = [json.dumps(SERVING | {"request_rate": r, "mean_ttft_ms": 10 * r}) for r in (1.0, 2.5)]
    run = imported(kgate, "\n".join(lines))
    assert result(run, "w", request_rate=2.5)["metrics"]["mean_ttft_ms"] == 25
    assert result(run, "w", request_rate=1)["metrics"]["mean_ttft_ms"] == 10


@pytest.mark.parametrize("change", [{"completed": 97}, {"failed": 3}, {"completed": 0}])
def test_failed_requests_make_a_vllm_result_incomplete(kgate, change):
    run = imported(kgate, json.dumps(SERVING | change))
    assert not run["complete"] and result(run, "w")["state"] == "incomplete"


def test_bencher_metric_format(kgate):
    measures = ["throughput", "tokens/s", "rows_per_second", "bytes_per_step", "ssim", "wins"]
    content = {
        "conv/fast": {"latency": {"lower_value": 87400, "value": 88000}, "kernels": {"value": 2}},
        "serve": {measure: {"value": 0.5} for measure in measures},
    }
    run = imported(kgate, json.dumps(content), "--higher-is-better", "wins")
    assert result(run, "w/conv/fast")["metrics"] == {"latency_ns": 88000, "kernels": 2}
    assert better_when_higher(kgate) == set(measures) - {"bytes_per_step"}


@pytest.mark.parametrize(
    "content, options, cause",
    [
        (json.dumps(SERVING)[:-30], [], "cut off"),
        (json.dumps(SERVING) * 2, [], "repeats a benchmark"),
        (json.dumps(SERVING), ["--skip", "step:1"], "need a trace"),
        ('{"a": {"latency": {"value": 1}, "size": {"value": "big"}}}', [], "'size' of 'a'"),
        ('{"a": {"latency": {"value": 1}},\n"a": {}}', [], "line 2"),
    ],
    ids=["cut", "repeated", "option", "no number", "duplicate"],
)
def test_bad_results_are_refused(kgate, content, options, cause):
    assert cause in kgate.refuses("import", kgate.write("result.json", content), *options)
