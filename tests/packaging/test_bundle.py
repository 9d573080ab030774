"""The bundle, moved to another folder as it would be to another host."""

import re
import shutil
import sqlite3
import subprocess
import tarfile

import pytest
from doubled import DOUBLES, doubled, needs_doubles
from driver import BUILD, SANITIZED, Kgate

ONE_SUITE = ("--size", "smoke", "--suite", "pos-embed")


@pytest.fixture
def bundle(tmp_path):
    moved = shutil.copytree(BUILD / "kgate-bundle", tmp_path / "far away" / "bundle")
    yield moved
    shutil.rmtree(moved)


@pytest.fixture
def check(bundle, tmp_path):
    script = Kgate(tmp_path, bundle / "gpu-check.sh")
    (tmp_path / "tmp").mkdir()
    script.env.update(PYTHON="false", KGATE_STRICT="0", TMPDIR=str(tmp_path / "tmp"))
    return script


def unpack(folder):
    (archive,) = folder.glob("*.tar.gz")
    with tarfile.open(archive) as packed:
        files = [member for member in packed if member.isfile()]
        return {file.name.split("/", 1)[1]: packed.extractfile(file).read() for file in files}


def test_it_runs_on_the_cpu_and_leaves_one_archive(check, tmp_path):
    said = check("--device", "cpu", *ONE_SUITE, "--out", "results").stdout
    assert "passed       golden pos-embed/smoke.safetensors" in said
    assert "passed       gate" in said
    files = unpack(tmp_path / "results")
    assert b"==== run pos-embed" in files["log.txt"]
    assert b"pos-embed/fused" in files["accepted.yml"]
    assert re.search(r"pos-embed .* 80% +\d+\.\d% +not judged", files["targets.txt"].decode())
    with sqlite3.connect(check.write("stored.db", files["kgate.db"])) as store:
        assert store.execute("SELECT count(*) FROM runs").fetchone() == (1,)
    assert list((tmp_path / "tmp").iterdir()) == []


@pytest.mark.skipif(SANITIZED, reason="other tests run the same suites under the sanitizers")
def test_by_default_it_passes_every_suite_and_no_other_folder(check, kgate):
    said = check("--device", "cpu", "--size", "smoke").stdout.splitlines()
    ran = {line.split()[-1] for line in said if line.split()[:2] == ["passed", "run"]}
    assert ran == {suite["name"] for suite in kgate.json("list")["suites"]}
    assert "there is no suite vae" in check("--suite", "vae", status=2).stderr


FIGURES = [
    ("pos-embed/fused", "images=5", "ok", "roofline_share", 0.8),
    ("mask-index/fused", '"a=1,2 b=3"', "ok", "roofline_share", 0.849),
    ("position-ids/fused", '"sections=1,2 seq=1024 theta=1"', "ok", "roofline_share", 0.9),
    ("position-ids/fused", '"sections=1,2 seq=1 theta=1"', "ok", "roofline_share", 0.01),
    ("patch-embed/optimized", "patches=256", "ok", "kernel_time_ns", 30),
    ("patch-embed/fused", "patches=256", "ok", "kernel_time_ns", 20),
    ("patch-embed/optimized", "patches=8160", "ok", "kernel_time_ns", 300),
    ("patch-embed/fused", "patches=8160", "ok", "kernel_time_ns", 400),
    ("vae-decode/optimized", "batch=1", "ok", "latency_ns", 130),
    ("vae-decode/fused", "batch=1", "ok", "latency_ns", 100),
    ("vae-encode/optimized", "batch=1", "ok", "latency_ns", 130),
    ("vae-encode/fused", "batch=1", "wrong", "latency_ns", 1),
]


@pytest.mark.parametrize("gpu", ["NVIDIA H100 PCIe", "NVIDIA L4"])
def test_each_target_is_judged_on_an_h100_alone(bundle, gpu):
    """The figures are made up."""
    rows = ["device_name,size,name,params,state,metric,value"]
    rows += [",".join(map(str, (gpu, "full", *figure))) for figure in FIGURES]
    suites = "suites=" + " ".join((bundle / "suite-names").read_text().split())
    command = ["awk", "-v", suites, "-f", bundle / "gpu-targets.awk"]
    said = subprocess.check_output(command, input="\r\n".join(rows), text=True)
    found = [re.split(r"  +", line)[-3:] for line in said.splitlines()[2:]]
    expected = [
        ["80%", "80.0%", "met"],
        ["85%", "84.9%", "MISSED"],
        ["80%", "90.0%", "met"],
        ["1.00x", "1.500x", "met"],
        ["1.00x", "0.750x", "MISSED"],
        ["1.25x", "1.300x", "met"],
    ]
    if "H100" not in gpu:
        expected = [[*row[:2], "not judged"] for row in expected]
    assert found == [*expected, ["1.25x", "-", "not measured"]]


def test_it_needs_no_libraries_but_glibc(bundle):
    listing = subprocess.check_output(["ldd", bundle / "bin" / "kgate"], text=True)
    for line in listing.splitlines():
        if any(name in line for name in ("sqlite", "jansson", "yaml", "libz.")):
            assert str(bundle) in line
    assert "sqlite" in listing
    assert SANITIZED or sum(file.stat().st_size for file in bundle.rglob("*")) < 50_000_000


def test_without_a_gpu_it_says_so_and_passes_nothing_else(check, tmp_path):
    said = check(status=3).stdout
    assert "could not    probes" in said
    assert "golden" not in said
    assert b"missing  GPU" in unpack(tmp_path)["log.txt"]


@needs_doubles
def test_on_a_gpu_it_goes_on_after_failures(check, bundle, tmp_path):
    shutil.copy(DOUBLES / "bin" / "kgate", bundle / "bin")
    shutil.copy(DOUBLES / "lib" / "kgate" / "libkgate-cuda.so", bundle / "lib" / "kgate")
    (bundle / "goldens" / "pos-embed" / "merge-one.safetensors").write_text("damaged")
    fakes = {
        bundle / "bin" / "kgate-probes": "echo '  FAIL  planted'; exit 1",
        tmp_path / "tools" / "compute-sanitizer": "echo '========= Invalid read'; exit 99",
        tmp_path / "tools" / "python": "exit 0",
    }
    for path, body in fakes.items():
        check.write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    del check.env["CUDA_VISIBLE_DEVICES"]
    check.env["PYTHON"] = "tools/python"
    env = {**doubled(tmp_path).env, **check.env, "PATH": f"{tmp_path}/tools:{check.env['PATH']}"}
    said = check(*ONE_SUITE, env=env, status=1).stdout
    failed = [line.split(maxsplit=1)[1] for line in said.splitlines() if line.startswith("FAILED")]
    assert failed == [
        "probes",
        "golden pos-embed/merge-one.safetensors",
        "compute-sanitizer pos-embed",
        "probes of PyTorch",
    ]
    assert "passed       run pos-embed" in said
    assert "skipped      run the pos-embed peer, compiled" in said
    assert "cupti/pos-embed/00.cupti" in unpack(tmp_path)


def test_a_step_that_hangs_is_stopped(check, bundle, tmp_path):
    (bundle / "bin" / "kgate").write_text("#!/bin/sh\nexec sleep 1000\n")
    said = check("--device", "cpu", *ONE_SUITE, "--seconds", "3", status=3).stdout
    assert "out of time  run pos-embed" in said
    assert "passed" not in said
    assert b"out of time" in unpack(tmp_path)["summary.txt"]


@pytest.mark.parametrize(
    "words",
    [("--fast",), ("--device",), ("--device", "tpu"), ("--suite", ".."), ("--seconds", "0")],
)
def test_bad_usage(tmp_path, words):
    Kgate(tmp_path, BUILD / "kgate-bundle" / "gpu-check.sh").refuses(*words)
    assert list(tmp_path.iterdir()) == []
