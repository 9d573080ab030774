"""The stand-in under each framework and release of CUDA that the manual lists."""

import os
import subprocess
from pathlib import Path

import pytest
from driver import ROOT, result

PROGRAMS = Path(__file__).parent / "programs"
VLLM_SETTINGS = {
    "HF_HUB_VLLM_SETTINGS": "1",
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
}
# FlashInfer would take minutes to compile its sampler.
VLLM_SETTINGS["VLLM_USE_FLASHINFER_SAMPLER"] = "0"
# A range holds the work of its own process.
VLLM_SETTINGS["VLLM_ENABLE_V1_MULTIPROCESSING"] = "0"


def python(release):
    return os.environ[f"KGATE_{release}_PYTHON"]


def record(kgate, release, program, *arguments, options=(), **how):
    words = ["--device", "dry", "--name", "job", *options, "--", python(release)]
    return kgate.json("record", *words, PROGRAMS / program, *arguments, **how)


def counts(run, name, *metrics):
    return [result(run, name)["metrics"][metric] for metric in metrics]


@pytest.mark.parametrize(
    ("release", "allocator"),
    [
        ("OLDEST", "expandable_segments:False"),
        ("TORCH", "expandable_segments:True"),
        ("TORCH", "backend:cudaMallocAsync"),
        ("NEWEST", "expandable_segments:False"),
        ("NEWEST", "expandable_segments:True"),
    ],
)
def test_pytorch_with_each_allocator(kgate, release, allocator):
    kgate.env["PYTORCH_CUDA_ALLOC_CONF"] = allocator
    run = record(kgate, release, "use_runtime.py", options=["--gpus", "2"])
    assert run["complete"]
    assert counts(run, "job/compiled at run time", "kernels", "module_loads") == [1, 1]
    # PyTorch 2.6 sets its generator's seed and offset before every replay.
    kernels = 4 if release == "OLDEST" else 2
    assert counts(run, "job/replay", "kernels", "library_calls", "graph_launches") == [
        kernels,
        1,
        1,
    ]
    assert counts(run, "job/huge", "flops") == [2 << 48]
    assert not [entry for entry in run["results"] if "cub::" in entry["name"]]
    assert counts(run, "job/across", "d2d_bytes") == [512 * 512 * 4]
    assert counts(run, "job/pinned", "h2d_copies", "pageable_copies", "host_syncs") == [1, 0, 0]
    assert counts(run, "job/workers", "h2d_copies", "pageable_copies") == [3, 0]


def test_compiled_code_has_the_same_counts_in_every_run(kgate):
    runs = [
        record(kgate, "NEWEST", "use_runtime.py", "compile", options=["--gpus", "2"]) for _ in "ab"
    ]
    assert counts(runs[0], "job/triton", "kernels") == [1]
    assert result(runs[0], "job")["metrics"] == result(runs[1], "job")["metrics"]


def test_a_library_with_no_stand_in_is_named_though_the_program_goes_on(kgate):
    run = record(kgate, "TORCH", "use_runtime.py", "fft", options=["--gpus", "2"], status=3)
    assert not run["complete"] and "does not model cufftCreate" in " ".join(run["warnings"])


def test_the_interface_of_cuda_12(kgate):
    (runtime,) = Path(python("TORCH")).parents[1].glob("lib/*/site-packages/nvidia/cuda_runtime")
    (compiler,) = runtime.parents[1].glob("triton/backends/nvidia/include")
    source = ROOT / "tests" / "dry" / "programs" / "interface.c"
    includes = [f"-I{folder}" for folder in (ROOT / "harness", runtime / "include", compiler)]
    linking = [runtime / "lib" / "libcudart.so.12", f"-Wl,-rpath,{runtime / 'lib'}"]
    subprocess.run(["cc", *includes, source, *linking, "-o", kgate.folder / "show"], check=True)
    said = kgate("record", "--json", "--device", "dry", "--", "./show").stderr
    pairs = [line.split("=")[1].split(",") for line in said.splitlines() if "," in line]
    assert len(pairs) > 10 and all(field == attribute for field, attribute in pairs)
    assert "multiProcessorCount=132," in said


@pytest.mark.parametrize(("middle", "expected"), [("plain", [3, 2, 1, 3]), ("split", [2, 2, 2, 4])])
def test_onnx_runtime_and_a_node_that_falls_back_to_the_cpu(kgate, middle, expected):
    run = record(kgate, "ONNX", "infer_onnx.py", middle)
    assert counts(run, "job", "kernels", "library_calls", "unknown_reads", "h2d_copies") == expected
    kgate("accept")
    kgate("gate")


@pytest.mark.parametrize("middle", ["size", "branch"])
def test_no_gate_passes_on_an_onnx_node_that_decides_by_a_value(kgate, middle):
    record(kgate, "ONNX", "infer_onnx.py", middle)
    kgate("accept", status=None)
    assert "--harmless onnxruntime:1" in kgate("gate", status=3).stdout
    kgate("accept", "--harmless", "onnxruntime:1")
    kgate("gate")


@pytest.mark.parametrize("eager", ["true", "false"])
def test_vllm_generates_with_dummy_weights(kgate, eager):
    run = record(kgate, "VLLM", "serve_vllm.py", f"enforce_eager={eager}", env=VLLM_SETTINGS)
    products, graphs = counts(run, "job/generate", "library_calls", "graph_launches")
    # Each of four tokens takes four products in each of two layers, and one for the logits.
    assert run["complete"] and products == 4 * (4 * 2 + 1)
    assert (graphs == 0) == (eager == "true")
