"""Programs built with NVIDIA's own headers and libraries, in a dry run."""

import os
import subprocess
from pathlib import Path

import pytest
from driver import result

TOOLKIT = Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda")
PRODUCT = 2 * 16 * 24 * 40


def built(source, header, *libraries):
    @pytest.fixture(scope="module")
    def program(tmp_path_factory):
        if not (TOOLKIT / "include" / header).exists():
            pytest.skip(f"the toolkit has no {header}")
        path = tmp_path_factory.mktemp("program") / "program"
        command = ["cc", Path(__file__).with_name(source), "-o", path, f"-I{TOOLKIT}/include"]
        command += [f"-L{TOOLKIT}/lib64", f"-Wl,-rpath,{TOOLKIT}/lib64", "-lcudart", "-ldl"]
        subprocess.run([*command, *libraries], check=True)
        return path

    return program


blas = built("blas.c", "cublasLt.h", "-lcublas", "-lcublasLt")
dnn = built("dnn.c", "cudnn.h", "-lcudnn")
collectives = built("collectives.c", "nccl.h", "-lnccl")


def record(kgate, *words, **options):
    return kgate.json("record", "--device", "dry", "--name", "p", *words, **options)


def counts(run, name, *metrics):
    found = result(run, f"p/{name}")["metrics"]
    return tuple(found[metric] for metric in metrics)


def test_each_product_is_one_kernel_with_its_flops(kgate, blas):
    run = record(kgate, "--", blas)
    expected = {
        "bf16": (1, 1, PRODUCT, 0),
        "fp32": (1, 1, PRODUCT, PRODUCT),
        "empty": (0, 0, 0, 0),
        "batched": (1, 1, 3 * PRODUCT, 0),
        "complex": (1, 1, 4 * PRODUCT, 4 * PRODUCT),
        "gemv": (1, 1, 2 * 16 * 24, 2 * 16 * 24),
        "lt": (1, 1, 3 * PRODUCT, 0),
        "lt transposed": (1, 1, 3 * PRODUCT, 0),
        "capture": (0, 0, 0, 0),
        "replay": (1, 1, PRODUCT, PRODUCT),
    }
    metrics = ("kernels", "library_calls", "flops", "fp32_flops")
    assert {name: counts(run, name, *metrics) for name in expected} == expected
    assert run["complete"]


@pytest.mark.parametrize(
    ("word", "named"),
    [("host-result", "cublasSdot with its result on the host"), ("packed", "cublasSspr")],
)
def test_a_call_that_is_not_modelled_is_named(kgate, blas, word, named):
    done = kgate("record", "--device", "dry", "--", blas, word, status=3)
    assert named in done.stdout + done.stderr


def test_convolutions_attention_and_recurrent_layers(kgate, dnn):
    run = record(kgate, "--", dnn)
    convolution = 2 * (2 * 16 * 8 * 8) * 3 * 3
    lstm_weights = 2 * 4 * 10 * ((6 + 10) + (20 + 10))
    expected = {
        "channels first": (1, 8 * convolution, 0, 1),
        "channels last": (1, 8 * convolution, 0, 0),
        "one channel": (1, convolution, 0, 0),
        "attention": (1, 2 * 2 * (2 * 4 * 32 * 48 * 64), 0, 0),
        "grouped": (1, 4 * convolution, 4 * convolution, 1),
        "input gradient": (1, 4 * convolution, 4 * convolution, 0),
        "filter gradient": (1, 4 * convolution, 4 * convolution, 1),
        "bias": (1, 0, 0, 0),
        "lstm": (1, 2 * lstm_weights * (5 + 3), 0, 0),
    }
    metrics = ("library_calls", "flops", "fp32_flops", "channels_first_convs")
    assert {name: counts(run, name, *metrics) for name in expected} == expected


def test_collectives_have_their_bytes_and_carry_small_integers(kgate, collectives):
    run = record(kgate, "--gpus", 4, "--", collectives)
    metrics = ("collectives", "collective_bytes", "library_calls")
    assert counts(run, "reduce", *metrics) == (4, 4 * (2 << 20), 0)
    assert counts(run, "gather", *metrics) == (4, 4 * (4 * 4 << 20), 0)
    assert counts(run, "pair", *metrics) == (4, 4 * (2 * 4 << 20), 0)
