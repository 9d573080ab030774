"""Chrome traces: their dialects, their defects and the ways in which they arrive."""

import gzip
import json
import random
import subprocess

import pytest
from chrome_trace import RECORDED, Trace, imported, span, steps
from driver import result

GOOD = steps(2)


def figures(run):
    return [(entry["name"], entry["metrics"]) for entry in run["results"]]


def with_event(text, place=3, **style):
    """The good trace, with raw text among its events."""
    items = [json.dumps(event, **style).encode() for event in GOOD.events]
    items.insert(place, text)
    return b'{"traceEvents": [\n' + b",\n".join(items) + b'\n], "traceName": "t"}\n'


def range_text(name=b"r", args=b""):
    return (
        b'{"ph": "X", "cat": "user_annotation", "name": "%s", "pid": 100, "tid": 100,\n'
        b' "ts": 0, "dur": 3, "args": {%s}}' % (name, args)
    )


@pytest.mark.parametrize("place", [0, 3, len(GOOD.events)])
@pytest.mark.parametrize(
    "written, meant",
    [
        (b"bad \xff\xfe bytes", "bad \ufffd\ufffd bytes"),
        (b"line\nbreak\x01\x00", "line\nbreak\x01\ufffd"),
        (b'load "weights" file', None),
        (b'{"device": "cpu"}(12): run', None),
        (b'{"a": "b", "name": "c"}, {"d": ["e"]}', None),
        (b'odd " quote', None),
        (b'ends "}', None),
        (rb"C:\Users\new\train.py(3): f", None),
        (b"C:\\data\\", None),
        (rb"\u00e9\ud83d\ude00 \"q\" a\\b", '\u00e9\U0001f600 "q" a\\b'),
    ],
)
def test_a_broken_name_is_read_through(kgate, written, meant, place):
    run = imported(kgate, with_event(range_text(written), place))
    assert run["complete"] and result(run, "w")["metrics"]["kernels"] == 4
    assert result(run, f"w/{meant or written.decode()}")["metrics"]["kernels"] == 1


@pytest.mark.parametrize(
    "args",
    [
        b'"occupancy": N/A',
        b'"shape": [{"float":[1,3,]},]',
        b'"a": nan, "b": -inf, "c": , "d": 1,',
        b'"Concrete Inputs": [""cpu"", "]}"]',
        b'"Call stack": "a.py: f("x");\nb.py", "nested": [{"name": "n"}, {"name": "m"}]',
        b'"file": "C:\\dir\\"',
    ],
)
@pytest.mark.parametrize("place", [3, len(GOOD.events)])
def test_broken_arguments_are_read_through(kgate, args, place):
    kernel = (
        b'{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 9, "dur": 1, '
        b'"args": {%s%s "correlation": 1}}' % (args, b"" if args.endswith(b",") else b",")
    )
    run = imported(kgate, with_event(kernel, place))
    assert run["complete"] and result(run, "w/ProfilerStep")["metrics"]["kernels"] == 5


def test_a_trace_that_pytorch_wrote_with_quotes_in_a_name(kgate):
    run = kgate.json("import", "--name", "w", RECORDED / "quoted_name.json.gz")
    assert run["complete"] and result(run, 'w/load "weights" file')["instances"] == 5


@pytest.mark.parametrize(
    "text",
    [
        b'{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "ti',
        b'{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7',
        b'{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1, "args": {"corr',
        b'{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": N/A, "dur": 1}',
        b'{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 1e300, "dur": 1}',
        b'{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 1}',
        b'{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1, "args": {"correlation": x}}',
        b'"tid": 7, "ts": 1, "dur": 1}',
        b'"dur": 1, "args": {"correlation": 1}}',
        b'{"ph": "X", "cat": "cpu_op", "name": "a", "ts": 1, "dur": 1, "args": {"E 7, "ts": 2, '
        b'"dur": 1, "args": {}}',
        b"\x00\x00\x00\x00",
        b"...",
        b'{"ph": "X", "cat": "cpu_op", "name": "a' + bytes(512) + b'b", "ts": 1, "dur": 1}',
        b'{"ph": "X", "cat": "cpu_op", "name": "a", "ts": 1, "dur": 1, "args": {"b": 1"c": 2}}',
        b'{"ph": "X", "cat": "kernel", "name": "ke": "cudaFree", "ts": 1, "dur": 1, '
        b'"args": {"correlation": 1}}',
    ],
)
@pytest.mark.parametrize("style", [{}, {"sort_keys": True, "indent": 1}])
def test_reading_resumes_after_a_lost_event(kgate, text, style):
    run = imported(kgate, with_event(text, **style))
    assert not run["complete"] and "1 event was lost" in run["warnings"][0]
    assert figures(run) == figures(imported(kgate, GOOD))


@pytest.mark.parametrize("end, complete", [(b'"cat": "ac2g"}', True), (b'"c 7, "dur": 1}', False)])
def test_arrows_are_passed_over_unless_damaged(kgate, end, complete):
    arrow = b'{"ph": "f", "id": 1, "pid": 0, "tid": 7, "ts": 4, '
    run = imported(kgate, with_event((arrow + b'"cat": "ac2g"},\n') * 3 + arrow + end))
    assert run["complete"] == complete and figures(run) == figures(imported(kgate, GOOD))


def test_the_order_of_events_changes_nothing(kgate):
    trace = steps(300)
    wanted = figures(imported(kgate, trace))
    random.Random(1).shuffle(trace.events)
    assert figures(imported(kgate, trace)) == wanted


def test_a_stray_bracket_hides_no_events(kgate):
    assert not imported(kgate, with_event(b"]"))["complete"]


@pytest.mark.parametrize("member", ['"note": "a "b" c"', '"path": "C:\\x\\"', '"m": {"a": "}" }"}'])
def test_a_broken_member_costs_nothing(kgate, member):
    events = json.dumps(GOOD.events)
    devices = '"deviceProperties": [{"id": 0, "name": "GPU"}]'
    run = imported(kgate, f'{{{member}, "traceEvents": {events}, {member}, {devices}, {member}}}')
    assert run["complete"] and run["device"] == {"kind": "cuda", "name": "GPU"}


def test_no_cut_is_taken_for_a_whole_trace(kgate):
    text = steps(1, kernels=1).text()[:-1] + ', "traceName": "t"}'
    for length in [*range(0, len(text), 29), *range(len(text) - 24, len(text))]:
        done = kgate("import", "--json", "-", stdin=text[:length], status=None)
        assert done.returncode == 2 or not json.loads(done.stdout)["complete"], length


def test_no_gate_passes_on_a_cut_trace(kgate):
    rules = "version: 1\nrules:\n  - match: w/ProfilerStep\n    max: {kernels: 2}\n"
    kgate.write("rules.yml", rules)
    imported(kgate, GOOD)
    kgate("gate", "--rules", "rules.yml")
    run = imported(kgate, GOOD.text()[:-200])
    assert "cut off" in run["warnings"][0]
    assert {entry["state"] for entry in run["results"]} == {"incomplete"}
    kgate("gate", "--rules", "rules.yml", status=3)


@pytest.mark.parametrize(
    "content",
    [
        (GOOD.text() * 2).encode(),
        gzip.compress(GOOD.text().encode())[:-3],
        gzip.compress(GOOD.text().encode())[:-8] + b"12345678",
        steps(2, WARNING=["Exceeded max GPU buffer count (33 > 32)"]).text().encode(),
    ],
    ids=["two traces", "cut gzip", "bad checksum", "buffers ran out"],
)
def test_other_losses_make_a_run_incomplete(kgate, content):
    assert not imported(kgate, content)["complete"]


def test_every_wrapping_gives_the_same_figures(kgate):
    plain = GOOD.text().encode()
    wanted = figures(imported(kgate, plain))
    as_strings = [{**e, "ts": str(e["ts"]), "tid": str(e["tid"])} for e in GOOD.events]
    for content in [
        gzip.compress(plain),
        gzip.compress(plain[:500]) + gzip.compress(plain[500:]) + bytes(512),
        b"\xef\xbb\xbf" + GOOD.text(indent="\t").replace("\n", "\r\n").encode(),
        GOOD.text(separators=(",", ":"), sort_keys=True),
        json.dumps(GOOD.events),
        json.dumps(as_strings),
        json.dumps({"notes": "x" * 700_000, "traceEvents": GOOD.events}),
    ]:
        run = imported(kgate, content)
        assert run["complete"] and figures(run) == wanted


def test_gzip_on_standard_input(kgate):
    words = [kgate.program, "import", "--json", "-"]
    packed = gzip.compress(GOOD.text().encode())
    done = subprocess.run(words, input=packed, capture_output=True, cwd=kgate.folder, env=kgate.env)
    assert result(json.loads(done.stdout), "trace")["metrics"]["kernels"] == 4


def test_events_may_straddle_the_readers_window(kgate):
    text = steps(700).text(indent=1).replace("kernel_1", 'a "b" c')
    for padding in range(0, 210, 30):
        run = imported(kgate, " " * padding + text)
        assert run["complete"] and result(run, "w/ProfilerStep")["metrics"]["kernels"] == 1400


def test_epoch_times_keep_their_nanoseconds(kgate):
    text = Trace().range("r", 1, 0.002).kernel("k", 2, delay=1).kernel("k", 4, delay=1).text()
    for number, digits in ((1, "047"), (2, "048"), (3, "050"), (4, "049"), (5, "051")):
        text = text.replace(f'"ts": {number},', f'"ts": 1712195495519689.{digits},')
    assert result(imported(kgate, text), "w/r")["metrics"]["kernels"] == 1


def test_the_old_schema(kgate):
    trace = Trace().add(
        span("Operator", "ProfilerStep#5", 0, 50, tid="25738"),
        span("Operator", "aten::nonzero", 1, 9, tid="25738"),
        span("Runtime", "cudaLaunchKernel", 2, 1, tid="25738", correlation=1),
        span("Kernel", "k", 60, 1, 0, "stream 7", correlation=1),
    )
    run = imported(kgate, trace, "--threads", "same")
    assert [entry["name"] for entry in run["results"]] == ["w", "w/ProfilerStep"]
    found = result(run, "w/ProfilerStep")["metrics"]
    assert (found["kernels"], found["sync_ops"]) == (1, 1)


def test_the_autograd_profilers_dialect(kgate):
    events = [
        {"name": name, "ph": "X", "ts": 1.5, "dur": dur, "tid": 1, "pid": pid, "args": {}}
        for name, dur, pid in [
            ("forward", 9, "CPU functions"),
            ("aten::nonzero", 2, "CPU functions"),
            ("aten::nonzero", 2, "CUDA functions"),
        ]
    ]
    run = imported(kgate, json.dumps(events))
    assert [metrics["sync_ops"] for _, metrics in figures(run)] == [1, 1]


def test_merged_processes_may_share_correlation_ids(kgate):
    trace = Trace().range("a", 0, 9, pid=1).kernel("k", 1, pid=1)
    trace.correlation = 0
    trace.range("b", 20, 9, pid=2).kernel("k", 21, device=1, pid=2)
    assert [metrics["kernels"] for _, metrics in figures(imported(kgate, trace))] == [2, 1, 1]


@pytest.mark.parametrize("stray", ["aten::empty", "cudaFree"])
def test_work_without_a_launch_belongs_to_the_process_of_its_stream(kgate, stray):
    trace = Trace().add(span("kernel", "queued", 0, 2, 0, 7, correlation=99)).kernel("k", 5)
    (trace.op if "::" in stray else trace.call)(stray, 20, pid=1)
    assert result(imported(kgate, trace), "w")["unplaced"]["kernels"] == 1


@pytest.mark.parametrize(
    "name, args, wanted",
    [
        ("Memcpy", {"copy kind": "DtoH", "src kind": "device", "dst kind": "pageable"}, (1, 0, 1)),
        ("Memcpy", {"copy kind": "HtoD", "src kind": "pinned", "dst kind": "device"}, (0, 1, 0)),
        ("Memcpy", {"copy kind": "HtoD"}, (0, 1, None)),
        ("Memcpy HtoH (Pinned -> Pinned)", {}, (0, 0, 0)),
        ("Memcpy", {}, (None, None, None)),
    ],
)
def test_a_copys_direction_may_be_an_argument(kgate, name, args, wanted):
    trace = Trace().call("cudaMemcpyAsync", 0).record("gpu_memcpy", name, 2, 1, bytes=4, **args)
    found = result(imported(kgate, trace), "w")["metrics"]
    assert tuple(map(found.get, ("d2h_copies", "h2d_copies", "pageable_copies"))) == wanted


@pytest.mark.parametrize(
    "event, named",
    [
        (span("xpu_runtime", "urEnqueueKernelLaunch", 0, 1), "XPU"),
        (span("gpu_memcpy", "Memcpy D2M (Device -> Host)", 0, 1), "XPU"),
        (span("mtia_ccp_events", "fc", 0, 1), "MTIA"),
        (span("mlu_runtime", "cnInvokeKernel", 0, 1), "mlu_runtime"),
        ({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "/device:TPU:0"}}, "JAX"),
    ],
)
def test_other_accelerators_are_refused_by_name(kgate, event, named):
    text = Trace().op("aten::mm", 0).add(event).text()
    assert named in kgate.refuses("import", kgate.write("t.json", text))


@pytest.mark.parametrize("tail, complete", [("aten::mm", False), ("aten::view", True)])
def test_operators_that_stop_launching_show_that_records_were_dropped(kgate, tail, complete):
    trace = Trace()
    for i in range(3):
        trace.op("aten::mm", 20 * i, 5).kernel("gemm", 20 * i + 1).op("aten::view", 20 * i + 9)
    for i in range(8):
        trace.op(tail, 100 + 20 * i, 5)
    assert imported(kgate, trace.call("cudaDeviceSynchronize", 900))["complete"] == complete


@pytest.mark.parametrize("key", ["Input Dims", "Input dims"])
def test_an_operator_keeps_its_input_shapes(kgate, key):
    trace = Trace().op("aten::mm", 0, 5, **{key: [[8, 64], []]}).kernel("gemm", 1)
    imported(kgate, trace.text(indent=2))
    (row,) = kgate.json("show", "--by", "operator")["rows"]
    assert (row["name"], row["inputs"]) == ("aten::mm", "[[8, 64], []]")


def test_a_trace_says_how_many_ranks_its_job_has(kgate):
    run = imported(kgate, steps(1, distributedInfo={"rank": 1, "world_size": 4}))
    assert run["subjects"][0]["ranks"] == 4


def test_only_overheads_that_load_code_count(kgate):
    trace = steps(2).call("cudaLaunchKernel", 120, 30).record("kernel", "k", 151, 1)
    names = ["Runtime Triggered Module Loading", "Lazy Function Loading", "Activity Buffer Request"]
    trace.add(*(span("overhead", name, 121 + 9 * i, 8, -1, 0) for i, name in enumerate(names)))
    step = result(imported(kgate, trace, "--threads", "same"), "w/ProfilerStep")
    assert step["per_instance"]["module_loads"] == {"min": 0, "median": 1, "max": 2}


def ranked_kernels(run, name):
    return {e["rank"]: e["metrics"]["kernels"] for e in run["results"] if e["name"] == name}


def test_a_folder_holds_one_trace_per_rank(kgate):
    kgate.write("job/a.json", steps(2, 3, distributedInfo={"rank": 5, "world_size": 8}).text())
    kgate.write("job/rank-2.json.gz", gzip.compress(steps(1, 2).text().encode()))
    kgate.write("job/z", steps(1, 1).text())
    kgate.write("job/notes.txt", "[rank0] profiler output")
    kgate.write("job/config.json", '{"steps": 2}')
    run = kgate.json("import", "job/", "--trace-out", "out.json.gz")
    assert ranked_kernels(run, "job") == {None: 9, 5: 6, 2: 2, 0: 1}
    step = result(run, "job/ProfilerStep")
    assert step["per_instance"]["kernels"] == {"min": 1, "median": 2.5, "max": 3}
    assert run["complete"] and "the total covers 3 of the job's 8 ranks" in run["warnings"]
    assert kgate.json("import", "out.json.gz")["results"] == run["results"]


def test_ranks_that_no_file_states_come_with_a_warning(kgate):
    for cycle in ("first", "second"):
        kgate.write(f"cycles/{cycle}.json", steps(1).text())
    assert "2 traces state no rank" in kgate("import", "cycles").stderr


def test_the_compilers_markers_are_no_ranges(kgate):
    trace = steps(1).range("gc_data: compile_id=0/1", 1, 2).range("load_data: batch", 4, 2)
    run = kgate.json("import", "--name", "w", kgate.write("cold.json", trace.text()))
    assert {e["name"] for e in run["results"]} == {"w", "w/ProfilerStep", "w/load_data: batch"}


def test_one_ranks_loss_marks_it_and_the_total(kgate):
    kgate.write("train_rank0.json", GOOD.text())
    kgate.write("train_rank1.json", GOOD.text()[:-9])
    run = kgate.json("import", "train_rank0.json", "train_rank1.json")
    states = {e["rank"]: e["state"] for e in run["results"] if e["name"] == "train"}
    assert states == {None: "incomplete", 0: "ok", 1: "incomplete"}


def test_a_written_trace_keeps_its_options_and_its_losses(kgate):
    first = imported(
        kgate, steps(3).text()[:-9], "--skip", "ProfilerStep:1", "--trace-out", "o.json"
    )
    again = kgate.json("import", "o.json")
    assert again["results"] == first["results"] and not again["complete"]
    assert (
        result(kgate.json("import", "o.json", "--threads", "any"), "w")["metrics"]["kernels"] == 6
    )


def test_a_written_trace_is_json_for_any_viewer(kgate):
    imported(kgate, with_event(range_text(b'"\xff')), "--trace-out", "out/o.json")
    events = json.loads((kgate.folder / "out/o.json").read_text())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
    assert len(spans) == len(GOOD.events) + 1
    assert {(event["pid"], event["tid"]) for event in spans} == named
    events.remove(spans[-1])
    assert not imported(kgate, json.dumps(events))["complete"]


def test_a_suite_runs_trace_gives_its_counts_again(kgate):
    words = ["position-ids", "mask-index", "--device", "cpu", "--size", "smoke", "--rounds", "0"]
    run = kgate.json("run", *words, "--trace-out", "run.json")
    again = kgate.json("import", "run.json")
    assert [(e["name"], e["params"]) for e in again["results"]] == [
        (e["name"], e["params"]) for e in run["results"]
    ]
    for first, second in zip(run["results"], again["results"], strict=True):
        for metric in ("kernels", "device_ops", "d2h_bytes", "host_syncs", "kernel_time_ns"):
            assert first["metrics"][metric] == second["metrics"][metric]
        assert first["metrics"].get("peak_memory_bytes") == second["metrics"].get(
            "peak_memory_bytes"
        )


def test_workloads_of_one_file_stay_apart(kgate):
    events = []
    for name in "ab":
        kgate("import", "--name", name, kgate.write("t.json", GOOD.text()), "--trace-out", "o.json")
        events += json.loads((kgate.folder / "o.json").read_text())["traceEvents"]
    both = kgate.write("both.json", json.dumps(events))
    run = kgate.json("import", both)
    assert [result(run, name)["metrics"]["kernels"] for name in "ab"] == [4, 4]
    assert "leave out --name" in kgate.refuses("import", both, "--name", "w")


def test_a_failed_import_leaves_the_earlier_trace_out(kgate):
    kgate.write("out.json", "earlier")
    kgate.refuses("import", "missing.json", "--trace-out", "out.json")
    assert (kgate.folder / "out.json").read_text() == "earlier"


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("t.json", "", "empty"),
        ("t.json", "hello", "no kind that kgate reads: Nsight Systems, rocprofv3, vLLM"),
        ("t.json", '{"a": 1}', "without traceEvents"),
        ("t.json", '{"traceEvents": []}', "no events"),
        ("t.json", '[{"a": 1}]', "none of its items"),
        ("t.json", json.dumps([span("other", "x", 0, 1)]), "category"),
        ("t.json", '{"schemaVersion": 1, "devi', "cut off"),
        ("t.json", GOOD.text().encode("utf-16"), "UTF-16"),
        ("t.zst", b"\x28\xb5\x2f\xfd....", "zstd -dc"),
        ("my run.nsys-rep", "x", "nsys export --type sqlite 'my run.nsys-rep'"),
        ("report", "NVIDIA Tegra Profiler Report 2", "nsys export --type sqlite report"),
        ("t.json", '[{"ph":"M","name":"kgate_part","args":{"version":99}}]', "newer release"),
        ("t.json", '[{"ph": "X", "args": ' + "[" * 300, "nests more than 200"),
        ("t.json", Trace().op("x" * 1_100_000, 0).text(), "name of more than 1 MiB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_input_is_refused_with_its_cause(kgate, name, content, cause):
    kgate.write(name, content)
    message = kgate.refuses("import", name)
    assert name in message and cause in message


def test_bad_operands_are_refused(kgate):
    kgate.write("a.json", GOOD.text())
    kgate.write("notes/a.txt", "text")
    kgate.write("job/rank0.json", GOOD.text())
    kgate.write("job/rank1.json", "")
    assert "count twice" in kgate.refuses("import", "a.json", "./a.json")
    assert "no traces" in kgate.refuses("import", "notes")
    assert "rank1.json: it is empty" in kgate.refuses("import", "job")


def test_a_gzip_bomb_is_refused(kgate):
    kgate.write("bomb.gz", gzip.compress(b'{"a": "') + gzip.compress(b"a" * 2**20) * 1000)
    assert "expands more than 500 times" in kgate.refuses("import", "bomb.gz")
