import os
import shutil
import subprocess

import pytest
from doubled import DOUBLES, doubled, needs_doubles
from driver import PROGRAM, SANITIZED, Kgate

# Any shared object will do where a library is only to be found.
SOME_LIBRARY = PROGRAM.parent.parent / "lib" / "kgate" / "libkgate-collect.so"
NVIDIA = ("DRIVER", "CUBLAS", "CUBLASLT", "CUDNN", "CUPTI")


def part(report, name):
    (found,) = [entry for entry in report["parts"] if entry["name"] == name]
    return found


@pytest.fixture
def bare(kgate):
    """A machine on which none of NVIDIA's libraries loads."""
    kgate.env.update({f"KGATE_{name}_LIBRARY": "/absent.so" for name in NVIDIA})
    return kgate


def test_a_machine_without_a_gpu_is_healthy(bare):
    report = bare.json("doctor")
    assert report["healthy"] and not report["gpu_ready"]
    assert part(report, "collector")["state"] == "ok"
    assert {part(report, name)["state"] for name in ("GPU", "driver", "cuDNN")} == {"missing"}
    assert "ready for the CPU" in bare("doctor", "--gpu", status=3).stdout
    assert list(bare.folder.iterdir()) == []


def test_the_dry_runs_gpus_are_listed(bare):
    lines = [
        entry["detail"] for entry in bare.json("doctor")["parts"] if entry["name"] == "dry run"
    ]
    assert [line.split()[0] for line in lines] == ["dry:h100", "dry:a100", "dry:b200"]


@pytest.mark.skipif(SANITIZED, reason="a sanitizer's library must be loaded first")
@pytest.mark.parametrize(
    ("soname", "file", "major"),
    [
        ("libcudart.so.12", "libcudart.so.12", 12),
        ("libcudart.so.13", "libcudart.so.13", 13),
        ("libcuda.so.1", "libcuda.so.570.86.15", 12),
        ("libcuda.so.1", "libcuda.so.580.65.06", 13),
    ],
)
def test_cupti_is_of_the_release_that_the_process_can_use(bare, soname, file, major):
    loaded = bare.folder / file
    empty = bare.write("empty.c", "")
    subprocess.run(["cc", "-shared", f"-Wl,-soname,{soname}", empty, "-o", loaded], check=True)
    for release in (12, 13):
        shutil.copy(SOME_LIBRARY, bare.folder / f"libcupti.so.{release}")
    del bare.env["KGATE_CUPTI_LIBRARY"]
    changes = {"LD_PRELOAD": str(loaded), "KGATE_CUDA_LIBRARY_PATH": str(bare.folder)}
    report = bare.json("doctor", env=changes)
    assert f"/libcupti.so.{major} " in part(report, "CUPTI")["detail"]


def test_what_is_missing_comes_with_its_remedy(bare):
    assert part(bare.json("doctor"), "oneDNN")["detail"].startswith("oneDNN ")
    absent = {"PATH": "/absent", "KGATE_OPENBLAS": "/absent.so", "KGATE_ONEDNN": "/absent.so"}
    report = bare.json("doctor", env=absent)
    assert part(report, "oneDNN")["state"] == "missing"
    assert "libdnnl" in part(report, "oneDNN")["remedy"]
    assert part(report, "gnuplot")["state"] == part(report, "OpenBLAS")["state"] == "missing"
    assert "gnuplot-nox" in part(report, "gnuplot")["remedy"]
    assert "libopenblas" in part(report, "OpenBLAS")["remedy"]


def test_another_profiler_is_a_fault(bare):
    report = bare.json("doctor", env={"CUDA_INJECTION64_PATH": "/opt/other.so"}, status=3)
    assert part(report, "environment")["state"] == "broken"
    assert "CUDA_INJECTION64_PATH=/opt/other.so" in part(report, "environment")["detail"]
    assert bare.json("doctor", env={"CUDA_LAUNCH_BLOCKING": "0"})["healthy"]


def test_the_store_is_checked_and_left_alone(bare):
    bare.write("kgate.db", "somebody's notes")
    assert part(bare.json("doctor", status=3), "store")["state"] == "broken"
    assert bare.db.read_text() == "somebody's notes"
    assert (
        part(bare.json("doctor", "--db", "kgate.db/x.db", status=3), "store")["state"] == "broken"
    )
    assert part(bare.json("doctor", "--db", "new/folder/x.db"), "store")["state"] == "ok"
    assert not (bare.folder / "new").exists()


def test_a_program_without_its_collector_is_broken(bare):
    (bare.folder / "bin").mkdir()
    alone = Kgate(bare.folder, shutil.copy(PROGRAM, bare.folder / "bin"))
    report = alone.json("doctor", env=bare.env, status=3)
    assert part(report, "collector")["state"] == "broken"
    assert part(report, "CUDA plug-in")["state"] == "missing"


@pytest.mark.parametrize(
    ("variable", "layout"),
    [
        ("KGATE_CUDA_LIBRARY_PATH", ""),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cudnn/lib"),
        ("CONDA_PREFIX", "lib"),
        ("PYTHONPATH", "nvidia/cudnn/lib"),
        ("CUDA_HOME", "targets/x86_64-linux/lib"),
    ],
)
def test_libraries_are_found_in_each_layout(bare, variable, layout):
    place = bare.folder / "odd [name]*"
    (place / layout).mkdir(parents=True)
    library = shutil.copy(SOME_LIBRARY, place / layout / "libcudnn.so.9")
    for name in ("KGATE_CUDNN_LIBRARY", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"):
        bare.env.pop(name, None)
    report = bare.json("doctor", env={variable: f"/absent{os.pathsep}{place}"})
    assert part(report, "cuDNN")["detail"].startswith(str(library))


@needs_doubles
def test_with_a_gpu_each_library_does_real_work(tmp_path):
    report = doubled(tmp_path, switches="gpus=2").json("doctor", "--gpu")
    assert report["gpu_ready"]
    gpus = [entry["detail"] for entry in report["parts"] if entry["name"] == "GPU"]
    assert [detail.split(",")[0] for detail in gpus] == ["cuda:0", "cuda:1"]
    assert part(report, "cuBLAS")["detail"].startswith("99.1.2")
    assert part(report, "CUPTI")["detail"].startswith("traced a kernel")


@needs_doubles
def test_a_library_that_loads_and_fails_is_broken(tmp_path):
    faults = {
        "CUPTI_DOUBLE": "taken",
        "KGATE_CUDA_PLUGIN": str(DOUBLES / "libkgate-cuda-without-cudnn.so"),
    }
    report = doubled(tmp_path).json("doctor", env=faults, status=3)
    assert part(report, "CUPTI")["state"] == part(report, "cuDNN")["state"] == "broken"
    assert "another profiler" in part(report, "CUPTI")["detail"]
    assert part(report, "cuBLAS")["state"] == "ok"
