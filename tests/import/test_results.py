"""Results that other tools measured."""

import json
import sqlite3
from contextlib import closing

import pytest
from chrome_trace import imported, steps
from driver import result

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


def test_metadata_is_a_parameter_only_where_it_tells_results_apart(kgate):
    alone = SERVING | {"commit": "abc", "engine": "v0"}
    other = alone | {"engine": "v1", "date": "20260102-120000", "mean_ttft_ms": 3}
    assert "engine" not in result(imported(kgate, json.dumps(alone)), "w")["params"]
    files = [kgate.write(f"{i}.json", json.dumps(r)) for i, r in enumerate([alone, other])]
    entry = result(kgate.json("import", "--name", "w", *files), "w", engine="v1")
    assert entry["metrics"]["mean_ttft_ms"] == 3 and not {"commit", "date"} & set(entry["params"])


def test_generated_text_may_hold_half_a_character(kgate):
    run = imported(kgate, json.dumps(SERVING | {"generated_texts": ['\ud83d \0 " NaN']}))
    assert result(run, "w")["metrics"]["mean_ttft_ms"] == 41.5


PRINTED = """\
============ Serving Benchmark Result ============
Successful requests:                     20
Failed requests:                         0
Request rate configured (RPS):           2.50
Benchmark duration (s):                  8.00
Output token throughput (tok/s):         310.25
Peak output token throughput (tok/s):    400.00
Total Token throughput (tok/s):          900.50
---------------Time to First Token----------------
Mean TTFT (ms):                          41.50
P99.9 TTFT (ms):                         88.75
==================================================
"""


def test_a_printed_block(kgate):
    entry = result(imported(kgate, PRINTED), "w")
    assert entry["params"] == {"num_prompts": 20, "request_rate": 2.5}
    assert entry["metrics"] == {
        "output_throughput": 310.25, "max_output_tokens_per_s": 400,
        "total_token_throughput": 900.5, "mean_ttft_ms": 41.5, "p99.9_ttft_ms": 88.75,
    }  # fmt: skip
    assert better_when_higher(kgate) == set(entry["metrics"]) - {"mean_ttft_ms", "p99.9_ttft_ms"}


def test_sglangs_block_keeps_the_names_of_its_file(kgate):
    rows = "Backend: sglang\nMax request concurrency: not set\nMedian E2E Latency (ms): 7\nFailed"
    entry = result(imported(kgate, PRINTED.replace("Failed", rows)), "w")
    assert (
        entry["metrics"] | {"total_throughput": 900.5, "median_e2e_latency_ms": 7}
        == entry["metrics"]
    )
    assert "max_concurrency" not in entry["params"]


@pytest.mark.parametrize(
    "prefix", ["2026-01-01T10:00:00.1234567Z ", "> ", "\x1b[36m(Client pid=7)\x1b[0m ", "\t"]
)
def test_a_log_may_put_anything_before_each_line(kgate, prefix):
    log = "".join(prefix + line for line in PRINTED.splitlines(keepends=True))
    run = imported(kgate, "progress\r" * 40_000 + log)
    assert run["complete"] and run["results"] == imported(kgate, PRINTED)["results"]


@pytest.mark.parametrize(
    "pasted",
    [
        PRINTED.replace("\n", " " * 600 + "\n"),
        f"```{PRINTED.strip()}```",
        PRINTED.strip() + " Why?",
    ],
    ids=["padded", "fenced", "text after"],
)
def test_what_follows_on_a_line_loses_nothing(kgate, pasted):
    run = imported(kgate, pasted)
    assert run["complete"] and run["results"] == imported(kgate, PRINTED)["results"]


@pytest.mark.parametrize("whole", [PRINTED, json.dumps(SERVING) + "\n"], ids=["printed", "lines"])
def test_a_file_that_starts_within_a_result_is_refused(kgate, whole):
    for start in (20, 61, 140):
        tail = kgate.write("tail", whole[start:] + whole)
        assert "start is missing" in kgate.refuses("import", tail)


@pytest.mark.parametrize(
    ("cut", "rest"),
    [
        ("P99.9", "=" * 20),
        ("P99.9", "=" * 80),
        ("P99.9", "Killed\n" + "=" * 50),
        ("75", "=" * 50),
        ("Peak", "=" * 50),
        ("Mean", "=" * 50),
    ],
)
def test_another_programs_rule_does_not_end_a_block(kgate, cut, rest):
    assert not imported(kgate, PRINTED.split(cut)[0] + rest + "\n")["complete"]


def test_a_log_may_put_anything_before_a_line_of_json(kgate):
    first, second = (json.dumps(SERVING | {"request_rate": rate}) for rate in (1, 2))
    run = imported(kgate, f'{first}\nINFO args={{"a": 1}}\n[rank0] {second}\n')
    assert [entry["params"]["request_rate"] for entry in run["results"]] == [1, 2]


def test_a_log_with_a_block_for_each_load(kgate):
    run = imported(kgate, PRINTED + "next\n" + PRINTED.replace("2.50", "5").replace("41.50", "60"))
    assert result(run, "w", request_rate=5)["metrics"]["mean_ttft_ms"] == 60
    assert len(run["results"]) == 2


def test_a_block_with_failures_or_a_number_in_doubt(kgate):
    assert not imported(kgate, PRINTED.replace("  0\n", "  2\n"))["complete"]
    message = kgate.refuses("import", kgate.write("log", PRINTED.replace("41.50", "1,041")))
    assert "line 10" in message and "1,041" in message


def test_a_log_beside_traces_is_left_out(kgate):
    kgate.write("job/rank0.json", steps(1).text())
    kgate.write("job/client.log", PRINTED)
    assert "client.log is no trace" in kgate("import", "job").stderr


def google_row(name, time, **more):
    head = {"name": name, "run_name": name, "family_index": 0, "iterations": 9, "time_unit": "us"}
    return head | {"real_time": time, "cpu_time": time / 2} | more


def nvbench_state(size, device=0, **tags):
    def summary(tag, value):
        return {"tag": tag, "data": [{"name": "value", "type": "float64", "value": value}]}

    head = {"device": device, "axis_values": [{"name": "N", "value": size}], "is_skipped": not tags}
    return head | {"summaries": [summary(*pair) for pair in tags.items()], "skip_reason": "big"}


def proton_node(name, *children, count=0, ns=0):
    metrics = {"count": count, "time (ns)": ns} if count else {}
    return {"children": children, "frame": {"name": name}, "metrics": metrics}


LLAMA = {"backends": "CUDA", "gpu_info": "Some GPU", "model_type": "tiny", "n_gpu_layers": 99}
LLAMA |= {"n_prompt": 0, "n_gen": 32, "n_depth": 64, "avg_ns": 40, "avg_ts": 8.5}
COLD = "nv/cold/time/gpu/mean"

# Each tool's file, its results with their parameters and metrics, and those where more is better.
TOOLS = {
    "llama-bench": (
        [LLAMA | {"n_threads": 4, "samples_ns": [10, 20, 90]}, LLAMA | {"n_threads": 8}],
        [
            (
                "w/tg32 @ d64",
                {"model_type": "tiny", "n_gpu_layers": 99, "n_threads": threads},
                {"latency_ns": ns, "tokens_per_second": 8.5},
            )
            for threads, ns in [(4, 20), (8, 40)]
        ],
        {"tokens_per_second"},
    ),
    "nvbench": (
        {
            "devices": [{"id": 0, "name": "Some GPU"}],
            "benchmarks": [
                {
                    "name": "scan",
                    "states": [
                        nvbench_state("8", **{COLD: "0.5", "nv/cold/bw/item_rate": "16"}),
                        nvbench_state("9"),
                    ],
                }
            ],
        },
        [
            ("w/scan", {"N": 8}, {"latency_ns": 5e8, "items_per_second": 16}),
            ("w/scan", {"N": 9}, {}),
        ],
        {"items_per_second"},
    ),
    "google": (
        {
            "benchmarks": [
                google_row("a/8", 1, bytes_per_second=5, odd=float("nan")),
                google_row("b", 7, aggregate_name="mean", time_unit="ms"),
                google_row("a/8", 9, bytes_per_second=7),
                google_row("b", 6, aggregate_name="median", time_unit="ms"),
                google_row("a/8", 2, bytes_per_second=6),
                google_row("a/8", 4, aggregate_name="mean"),
                {"name": "a_BigO", "run_name": "a", "aggregate_name": "BigO", "big_o": "N"},
            ]
        },
        [
            ("w/a/8", {}, {"latency_ns": 2000, "cpu_time_ns": 1000, "bytes_per_second": 6}),
            ("w/b", {}, {"latency_ns": 6e6, "cpu_time_ns": 3e6}),
        ],
        {"bytes_per_second"},
    ),
    "pytest": (
        {"benchmarks": [{"fullname": "t.py::f[1]", "stats": {"median": 0.25, "iterations": 10}}]},
        [("w/t.py::f[1]", {}, {"latency_ns": 2.5e8})],
        set(),
    ),
    "hyperfine": (
        {"results": [{"command": "run 4", "mean": 3, "median": 2, "parameters": {"n": "4"}}]},
        [("w/run 4", {"n": 4}, {"latency_ns": 2e9})],
        set(),
    ),
    "proton": (
        [
            proton_node(
                "ROOT",
                proton_node("k", count=1, ns=5),
                proton_node("a", proton_node("b", proton_node("k", count=2, ns=30))),
                proton_node("__proton_launch_metadata", proton_node("k", count=9, ns=9)),
            ),
            {"CUDA": {}},
        ],
        [
            ("w", {}, {"kernels": 3, "kernel_time_ns": 35}),
            ("w/a", {}, {"kernels": 2, "kernel_time_ns": 30}),
            ("w/a/b", {}, {"kernels": 2, "kernel_time_ns": 30}),
        ],
        set(),
    ),
}
TEXTS = {tool: json.dumps(document, indent=1) + "\n" for tool, (document, _, _) in TOOLS.items()}
TEXTS |= {"serving": json.dumps(SERVING, indent=1) + "\n", "printed": PRINTED}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tools_results(kgate, tool):
    _, wanted, rates = TOOLS[tool]
    run = imported(kgate, TEXTS[tool])
    assert run["complete"] and len(run["results"]) == len(wanted)
    for name, params, metrics in wanted:
        entry = result(run, name, **params)
        assert (entry["params"], entry["metrics"]) == (params, metrics)
    assert better_when_higher(kgate) == rates and run["subjects"][0]["kind"] == "benchmark"


@pytest.mark.parametrize("tool", TEXTS)
def test_a_file_as_people_save_and_paste_it(kgate, tool):
    text = TEXTS[tool]
    wanted = imported(kgate, text)["results"]
    for saved in [
        b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        text.replace("\n", "\r").encode(),
        text.encode("utf-16"),
        text.rstrip().encode(),
        text.replace("\n}", ",\n}").encode(),
        f"[INFO] café is up\n```json\n{text}```\nThanks!".encode("cp1252"),
    ]:
        run = imported(kgate, saved)
        assert run["complete"] and run["results"] == wanted


@pytest.mark.parametrize("tool", TEXTS)
def test_no_part_of_a_file_is_a_complete_run(kgate, tool):
    text = TEXTS[tool]
    ends = [at for at, letter in enumerate(text[:-1]) if letter == "\n"]
    cuts = [*ends[:: len(ends) // 6], ends[-1], len(text) // 2]
    for part in [text[:at] for at in cuts] + [text[at:] for at in cuts]:
        done = kgate("import", "--json", "-", stdin=part, status=None)
        assert done.returncode == 2 or not json.loads(done.stdout)["complete"], part


@pytest.mark.parametrize(
    "document",
    [
        {"results": [{"command": "crash", "mean": 1e-3, "exit_codes": [0, None]}]},
        {"benchmarks": [google_row("a", 0, error_occurred=True, error_message="no device")]},
    ],
)
def test_a_benchmark_that_failed_has_no_time(kgate, document):
    run = imported(kgate, json.dumps(document))
    (entry,) = run["results"]
    assert not run["complete"] and (entry["state"], entry["metrics"]) == ("error", {})


@pytest.mark.parametrize("stated", [False, True])
def test_an_old_releases_aggregates_are_no_benchmarks(kgate, stated):
    rows = [{"name": name, "real_time": time} for name, time in (("a", 1), ("a", 3), ("c_mean", 4))]
    for stem in "ab":
        for time, kind in enumerate(("mean", "median", "stddev", "cv"), 5):
            more = {"run_type": "aggregate", "aggregate_name": kind} if stated else {}
            rows.append({"name": f"{stem}_{kind}", "real_time": time} | more)
    rows += [{"name": "d_BigO", "big_o": "N"}, {"name": "d_RMS", "rms": 0.1}]
    run = imported(kgate, json.dumps({"benchmarks": rows}))
    times = {entry["name"]: entry["metrics"]["latency_ns"] for entry in run["results"]}
    assert times == {"w/a": 2, "w/b": 6, "w/c_mean": 4}


def test_a_time_in_an_unknown_unit_is_refused(kgate):
    text = json.dumps({"benchmarks": [google_row("a", 1, time_unit="ticks")]})
    assert "'a' has no time" in kgate.refuses("import", kgate.write("a.json", text))


def test_a_rule_on_a_kernel_sees_protons_kernels(kgate):
    imported(kgate, TEXTS["proton"])
    for most, status in [(2, 0), (1, 1)]:
        rule = f"version: 1\nrules:\n- {{match: w/a, kernel: k, max: {{kernels: {most}}}}}"
        kgate("gate", "--rules", kgate.write("rules.yml", rule), status=status)
