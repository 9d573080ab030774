"""The CUDA plug-in's own code, run over the doubles."""

import shutil
import subprocess

import pytest
from doubled import DOUBLES, doubled, needs_doubles
from driver import BUILD, ROOT, SANITIZED, needs_cuda_build

GOLDENS = sorted((ROOT / "tests" / "goldens").glob("*/*.safetensors"))
# Times, and what holds cuDNN's workspace, belong to the device.
NOT_COUNTS = ("_ns", "_per_s", "_share", "peak_memory_bytes")


@needs_doubles
@pytest.mark.parametrize("golden", GOLDENS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_golden(tmp_path, golden):
    found = doubled(tmp_path).json("verify", "--device", "cuda", "--tensors", golden)
    assert found["verdict"] == "pass"
    assert found["device"]["kind"] == "cuda"


def counts(run):
    return {
        (entry["name"], str(entry["params"])): {
            name: value for name, value in entry["metrics"].items() if not name.endswith(NOT_COUNTS)
        }
        for entry in run["results"]
    }


@needs_doubles
def test_counts_through_cupti_equal_those_of_the_cpu(tmp_path, kgate):
    words = ("--size", "smoke", "--rounds", "0")
    on_gpu = doubled(tmp_path).json("run", "--device", "cuda", *words)
    on_cpu = kgate.json("run", "--device", "cpu", *words, env={"KGATE_STRICT": "0"})
    assert on_gpu["complete"]
    assert counts(on_gpu) == counts(on_cpu)
    assert sum(found.get("kernels", 0) for found in counts(on_gpu).values()) > 1000


@needs_doubles
def test_a_timed_run_has_device_time_versions_and_throttling(tmp_path):
    kgate = doubled(tmp_path, switches="gpus=2,throttle=4")
    done = kgate("run", "patch-embed", "--device", "cuda:1", "--size", "smoke", "--rounds", "12")
    assert "device time" in done.stdout
    assert "its power limit" in done.stderr
    facts = kgate.json("show")["environment"]
    assert facts["driver_version"] == "999.0"
    assert facts["cublas_version"] == "99.1.2"
    assert facts["cudnn_version"].startswith("9.")
    assert any(key.startswith("cudnn_engine fp32 nchw") for key in facts)


@needs_doubles
def test_dropped_records_leave_the_run_incomplete(tmp_path):
    words = ("pos-embed", "--device", "cuda", "--size", "smoke", "--rounds", "0")
    run = doubled(tmp_path).json("run", *words, env={"CUPTI_DOUBLE": "drop=50"}, status=None)
    assert not run["complete"]


@needs_doubles
@pytest.mark.parametrize(
    ("switches", "device", "reason"),
    [
        ("driver=0", "cuda", "no NVIDIA driver is installed"),
        ("driver=11040", "cuda", "the NVIDIA driver supports CUDA 11.4"),
        ("gpus=0", "cuda", "the NVIDIA driver finds no GPU"),
        ("gpus=2", "cuda:2", "the last one is cuda:1"),
        ("major=7", "cuda", "need 8.0 or newer"),
    ],
)
def test_an_unusable_gpu_is_explained(tmp_path, switches, device, reason):
    kgate = doubled(tmp_path, switches=switches)
    assert reason in kgate("run", "pos-embed", "--device", device, status=3).stderr
    assert not kgate.db.exists()


@needs_doubles
def test_a_missing_library_stops_only_what_needs_it(tmp_path):
    kgate = doubled(tmp_path)
    kgate.env["KGATE_CUBLASLT_LIBRARY"] = str(tmp_path / "absent.so")
    kgate("verify", "pos-embed", "--device", "cuda")
    assert (
        "absent.so does not load"
        in kgate("verify", "patch-embed", "--device", "cuda", status=3).stdout
    )


@needs_doubles
def test_a_build_without_cudnn_says_so(tmp_path):
    plugin = {"KGATE_CUDA_PLUGIN": str(DOUBLES / "libkgate-cuda-without-cudnn.so")}
    found = doubled(tmp_path).json(
        "verify", "patch-embed", "--device", "cuda", env=plugin, status=3
    )
    failed = [check for check in found["checks"] if check["state"] != "ok"]
    assert failed and all("built without its headers" in check["message"] for check in failed)
    assert any(
        check["name"] == "patch-embed/optimized" and check["state"] == "ok"
        for check in found["checks"]
    )


@needs_cuda_build
def test_the_real_plugin_explains_a_machine_without_a_gpu(kgate):
    said = kgate("verify", "pos-embed", "--device", "cuda", status=3).stderr
    assert "NVIDIA driver" in said or "no GPU is visible" in said


@needs_cuda_build
@pytest.mark.skipif(SANITIZED or not shutil.which("objdump"), reason="needs a plain build's ELF")
def test_the_real_plugin_needs_only_libc():
    plugin = BUILD / "lib" / "kgate" / "libkgate-cuda.so"
    lines = subprocess.check_output(["objdump", "-p", plugin], text=True).splitlines()
    needed = {line.split()[1].split(".")[0] for line in lines if "NEEDED" in line}
    assert "libc" in needed
    assert {name for name in needed if not name.startswith("ld-")} <= {
        "libc",
        "libdl",
        "librt",
        "libpthread",
    }


@needs_doubles
def test_racing_engines_changes_no_count(tmp_path):
    shape = ("dim_mult=1,1", "time_factors=1", "res_blocks=1", "base_dim=64", "latent_h=8")
    words = ["run", "vae-decode", "--device", "cuda", "--size", "smoke", "--rounds", "0"]
    words += [word for setting in shape for word in ("--set", setting)]
    kgate = doubled(tmp_path, switches="fast-plan=2")
    runs = [kgate.json(*words), kgate.json(*words, env={"XDG_CACHE_HOME": str(tmp_path)})]
    assert list(tmp_path.glob("kgate/engines/*/bf16 nhwc*"))
    assert counts(runs[0]) == counts(runs[1])
    peaks = [[entry["metrics"]["peak_memory_bytes"] for entry in run["results"]] for run in runs]
    assert peaks[0] == peaks[1]
