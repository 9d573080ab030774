"""Nsight Systems, ONNX Runtime and rocprofv3."""

import copy
import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from chrome_trace import RECORDED, imported, span, steps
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
        (
            "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL; DELETE FROM CUPTI_ACTIVITY_KIND_MEMCPY;"
            "DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME WHERE nameId = 1;",
            "no work on any GPU",
        ),
    ],
)
def test_an_export_that_lacks_work_is_incomplete(kgate, change, cause):
    run = kgate.json("import", export(kgate, change))
    assert not run["complete"] and cause in run["warnings"][0]


def test_an_export_of_two_gpus_has_a_result_for_each(kgate):
    run = kgate.json("import", export(kgate))
    whole = [entry for entry in run["results"] if entry["name"] == "report"]
    assert {e["rank"]: e["metrics"]["kernel_time_ns"] for e in whole} == {None: 7, 0: 3, 1: 4}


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


def rocprof_record(kind, operation, correlation, start, end, **more):
    head = {"kind": kind, "operation": operation, "thread_id": 9}
    times = {"start_timestamp": 2**60 + start, "end_timestamp": 2**60 + end}
    return head | times | {"correlation_id": {"internal": correlation}} | more


GPU = {"handle": 2**40}
DISPATCH = {"agent_id": GPU, "queue_id": {"handle": 1}, "kernel_id": 3}
ROCPROF = {
    "metadata": {"pid": 9, "environment": ["HF_TOKEN=hunter2"]},
    "agents": [
        {"id": {"handle": 1}, "type": 1, "product_name": "Some CPU"},
        {"id": GPU, "type": 2, "product_name": "Some GPU"},
    ],
    "strings": {
        "buffer_records": [
            {"kind": "HIP_RUNTIME_API", "operations": ["hipLaunchKernel", "hipMemcpy"]},
            {"kind": "MEMORY_COPY", "operations": ["NONE", "MEMORY_COPY_DEVICE_TO_HOST"]},
            {"kind": "MARKER_CORE_API", "operations": ["roctxMarkA", "roctxRangePushA"]},
        ],
        "marker_api": [{"key": 1, "value": "step"}, {"key": 4, "value": "a mark"}],
    },
    "kernel_symbols": [{"kernel_id": 3, "formatted_kernel_name": "gemm"}],
    "buffer_records": {
        "marker_api": [rocprof_record(2, 1, 1, 0, 99), rocprof_record(2, 0, 4, 5, 6)],
        "hip_api": [rocprof_record(0, 0, 2, 10, 12), rocprof_record(0, 1, 3, 13, 50)],
        "kernel_dispatch": [rocprof_record(7, 0, 2, 21, 28, dispatch_info=DISPATCH)],
        "memory_copy": [rocprof_record(1, 1, 3, 30, 40, bytes=64, src_agent_id=GPU)],
    },
}


def rocprof_text(**records):
    process = copy.deepcopy(ROCPROF)
    process["buffer_records"] |= records
    return json.dumps({"rocprofiler-sdk-tool": [process]})


def test_rocprof(kgate):
    run = imported(kgate, rocprof_text())
    assert run["complete"] and run["device"] == {"kind": "rocm", "name": "Some GPU"}
    assert {entry["name"] for entry in run["results"]} == {"w", "w/step"}
    step = result(run, "w/step")["metrics"]
    assert step | {"kernels": 1, "kernel_time_ns": 7, "d2h_bytes": 64, "host_syncs": 1} == step
    assert "memsets" not in step


def test_what_rocprof_did_not_trace_is_absent(kgate):
    whole = result(imported(kgate, rocprof_text(hip_api=[], memory_copy=[])), "w")["metrics"]
    assert whole["kernels"] == 1 and not {"host_syncs", "d2h_copies", "d2d_copies"} & set(whole)


def test_rocprof_without_all_its_work(kgate):
    nameless = rocprof_record(7, 0, 2, 21, 28, dispatch_info=DISPATCH | {"kernel_id": 4})
    assert not imported(kgate, rocprof_text(kernel_dispatch=[nameless]))["complete"]
    assert "cut off" in kgate.refuses("import", kgate.write("a.json", rocprof_text()[:-9]))
    empty = kgate.write("a.json", rocprof_text(kernel_dispatch=[], memory_copy=[]))
    assert "--kernel-trace" in kgate.refuses("import", empty)


def files_with_a_secret(kgate):
    secret = {"env": {"HF_TOKEN": "hunter2"}, "hunter2": "hunter2"}
    trace = steps(2, metadata=secret, environment=secret, traceName="hunter2", INFO=["hunter2"])
    trace.members["distributedInfo"] = {"rank": 0, "pg_config": [secret]}
    trace.add({"ph": "M", "name": "process_labels", "pid": 100, "args": {"labels": "hunter2"}})
    tables = """
        INSERT INTO StringIds VALUES (7, 'HF_TOKEN=hunter2');
        CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value);
        INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('DeviceEnvironment', 'HF_TOKEN=hunter2');
        CREATE TABLE META_DATA_CAPTURE (name, value);
        INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'K=hunter2');"""
    serving = {"completed": 1, "duration": 1, "output_throughput": 1, "server_info": secret}
    twice = [serving | {"api_key": f"hunter2{i}", "tag": str(i)} for i in range(2)]
    return {
        "trace": kgate.write("trace.json", trace.text()),
        "cut trace": kgate.write("cut.json", trace.text()[:-70]),
        "broken metadata": kgate.write("broken.json", trace.text().replace("HF_", '"HF_')),
        "export": export(kgate, tables),
        "rocprof": kgate.write("rocprof.json", rocprof_text()),
        "serving": kgate.write("serving.jsonl", "\n".join(map(json.dumps, twice))),
    }


@pytest.mark.parametrize(
    "kind", ["trace", "cut trace", "broken metadata", "export", "rocprof", "serving"]
)
def test_no_secret_leaves_an_imported_file(kgate, kind):
    inputs = files_with_a_secret(kgate)
    assert b"hunter2" in inputs[kind].read_bytes()
    written = [] if kind == "serving" else ["--trace-out", "out.json"]
    commands = [
        ["import", inputs[kind], *written],
        ["import", "--json", inputs[kind]],
        ["show", "--json", "--kernels"],
        ["diagnose", "--json"],
        ["compare", "previous", "latest"],
        ["accept"],
        ["gate"],
        ["history"],
        ["export", "--format", "bencher"],
        ["report", "--out", "page"],
    ]
    for words in commands:
        done = kgate(*words, status=0 if words[0] in ("import", "show", "report") else None)
        assert "hunter2" not in done.stdout + done.stderr, words
    made = [p for p in kgate.folder.rglob("*") if p.is_file() and p not in inputs.values()]
    assert {"kgate.db", "index.html"} <= {path.name for path in made}
    assert [path.name for path in made if b"hunter2" in path.read_bytes()] == []


def test_no_message_quotes_broken_json(kgate):
    text = '{"completed": 1, "duration": 1, "output_throughput": 1, "api_key": hunter2}'
    assert "hunter2" not in kgate.refuses("import", kgate.write("a.json", text))
