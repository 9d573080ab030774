"""Every figure of the corpus of real traces, under both --threads settings."""

import gzip
import json
import random

import pytest
from driver import CORPUS, result

TRACES = CORPUS / "traces"
EXPECTED = json.loads((TRACES / "expected.json").read_text())

DEVICE_METRICS = {
    "kernels", "kernel_time_ns", "d2h_copies", "d2h_bytes", "h2d_copies", "h2d_bytes",
    "d2d_copies", "memsets", "host_syncs", "layout_transposes",
}  # fmt: skip
METRICS = DEVICE_METRICS | {"slow_conv_fallbacks", "sync_ops"}


def supplied(facts):
    """The metrics that a file can supply at all."""
    on_gpu = facts["kernels"] > 0
    has_operators = facts["format"] != "ort" and facts["extra"]["host_ops"] > 0
    return (
        (DEVICE_METRICS if on_gpu else set())
        | ({"sync_ops"} if has_operators else set())
        | ({"slow_conv_fallbacks"} if on_gpu or has_operators else set())
    )


def check(entry, wanted, known):
    found = {name: value for name, value in entry["metrics"].items() if name in METRICS}
    assert found == {name: wanted[name] for name in known}, entry["name"]
    assert all(wanted[name] == 0 for name in METRICS - known)


@pytest.mark.parametrize("threads", ["any", "same"])
@pytest.mark.parametrize("file", EXPECTED)
def test_every_figure_matches(kgate, file, threads):
    facts = EXPECTED[file]
    changing = ("execute_", "step[", "## Call CompiledFxGraph")
    kept = [
        f"--fold=range {i}={n}" for i, n in enumerate(facts["ranges"]) if n.startswith(changing)
    ]
    run = kgate.json("import", "--name", "w", "--threads", threads, *kept, TRACES / file)
    assert run["complete"] and run["traced"]
    check(result(run, "w"), facts | facts["extra"], supplied(facts))
    if facts["format"] == "ort":
        assert result(run, "w")["metrics"]["model_nodes"] == facts["extra"]["host_ops"]
    for i, (name, wanted) in enumerate(facts["ranges"].items()):
        entry = result(run, f"w/range {i}" if name.startswith(changing) else f"w/{name}")
        assert entry["instances"] == wanted["instances"]
        assert entry["metrics"]["host_time_ns"] == wanted["host_time_ns"]
        others = wanted.get("any_thread", {}) if threads == "any" else {}
        check(entry, wanted | others, supplied(facts))


@pytest.mark.parametrize(
    "file, kind, name",
    [
        ("kineto/qwen_h100.json.gz", "cuda", "NVIDIA H100 80GB HBM3"),
        ("kineto/gpu_only_rocm.json.gz", "rocm", "AMD Instinct MI210"),
        ("nsys/saxpy_mpi.sqlite.gz", "cuda", "NVIDIA A100-SXM4-40GB"),
        ("nsys/nvtx_only.sqlite.gz", "unknown", None),
        ("ort/tableformer_cpu.json.gz", "cpu", None),
    ],
)
def test_the_device_is_the_traces_own(kgate, file, kind, name):
    device = kgate.json("import", TRACES / file)["device"]
    assert (device["kind"], device.get("name")) == (kind, name)


def test_graph_launches_are_counted_apart(kgate):
    run = kgate.json("import", "--name", "w", TRACES / "kineto/cuda_graphs.json.gz")
    metrics = result(run, "w")["metrics"]
    assert metrics["graph_launches"] == 70
    assert 70 < metrics["launch_calls"] < metrics["kernels"]


@pytest.mark.parametrize("file", [file for file, facts in EXPECTED.items() if facts["kernels"]])
def test_the_account_adds_up_and_little_is_unknown(kgate, file):
    results = kgate.json("import", "--name", "w", TRACES / file)["results"]
    for entry in results:
        parts = [account["parts_ns"] for account in entry.get("accounts", [])]
        span = sum(sum(each.values()) for each in parts)
        assert span == sum(entry["metrics"].get(f"gpu_{half}_ns", 0) for half in ("busy", "idle"))
        if entry["name"] in ("w", "w/ProfilerStep"):
            assert sum(each["unknown"] for each in parts) <= span / 10 and span > 0


def test_ranks_are_kept_apart_and_totalled(kgate):
    files = ["kineto/rank1.json.gz", "kineto/rank0.json.gz"]
    for number, file in enumerate(files):
        kgate.write(f"job/{number}.json.gz", (TRACES / file).read_bytes())
    run = kgate.json("import", "job")
    kernels = {e.get("rank"): e["metrics"]["kernels"] for e in run["results"] if e["name"] == "job"}
    assert kernels == {None: 1154 + 1104, 0: 1154, 1: 1104}
    assert result(run, "job/ProfilerStep")["instances"] == 4


@pytest.mark.parametrize(
    "file",
    ["kineto/ddp_nccl.json.gz", "nsys/two_gpu_before.sqlite.gz", "ort/tableformer_cpu.json.gz"],
)
def test_a_written_trace_gives_the_same_figures(kgate, file):
    first = kgate.json("import", TRACES / file, "--trace-out", "out.json")
    assert kgate.json("import", "out.json")["results"] == first["results"]


def test_shuffling_changes_no_figure(kgate):
    original = TRACES / "kineto/rank0.json.gz"
    document = json.loads(gzip.decompress(original.read_bytes()))
    random.Random(1).shuffle(document["traceEvents"])
    shuffled = kgate.write("shuffled.json", json.dumps(document, sort_keys=True))
    runs = [kgate.json("import", "--name", "w", path) for path in (original, shuffled)]
    assert runs[0]["results"] == runs[1]["results"]


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("file", ["kineto/alexnet.json.gz", "nsys/nvfuser.sqlite.gz"])
def test_a_cut_file_is_never_complete(kgate, file, packed):
    content = (TRACES / file).read_bytes()
    content = content if packed else gzip.decompress(content)
    for share in (0.3, 0.6, 0.9, 0.999):
        done = kgate("import", "--json", kgate.write("cut", content[: int(len(content) * share)]),
                     status=None)  # fmt: skip
        assert "cut off" in done.stderr
        assert done.returncode == 2 or not json.loads(done.stdout)["complete"]
