"""The hardware probes, over the doubles. Those do their work at once, so no time is judged."""

import re

import pytest
from doubled import doubled, needs_doubles
from driver import BUILD, Kgate

pytestmark = needs_doubles
BRIEFLY = ("--quick", "--untimed", "--drift", "0")


def endings(output):
    return dict(re.findall(r"^(P\d+) (passed|FAILED|skipped) in", output, re.MULTILINE))


@pytest.fixture
def probes(tmp_path):
    driver = doubled(tmp_path, "kgate-probes")
    (tmp_path / "tmp").mkdir()
    driver.env.update(PYTHON=str(tmp_path / "no-python"), TMPDIR=str(tmp_path / "tmp"))
    return driver


def test_every_probe_passes_but_those_that_need_pytorch(probes, tmp_path):
    done = probes(*BRIEFLY, env={"KGATE_CUPTI_DUMP": str(tmp_path / "dump")})
    expected = {f"P{number}": "passed" for number in range(1, 15)}
    assert endings(done.stdout) == {**expected, "P12": "skipped", "P13": "skipped"}
    assert list((tmp_path / "dump").glob("*.cupti"))
    assert not list((tmp_path / "tmp").iterdir())


def test_a_failure_shows_both_values_and_the_rest_go_on(probes):
    done = probes(*BRIEFLY, "P2", "P14", env={"CUPTI_DOUBLE": "drop=3"}, status=1)
    assert endings(done.stdout) == {"P2": "FAILED", "P14": "passed"}
    assert re.search(
        r"FAIL +records with the kernel's name: expected 1000, observed 6\d\d", done.stdout
    )


def test_times_are_judged_unless_told_otherwise(probes):
    """No call of the doubles waits, as they have nothing to wait for."""
    assert "FAIL  cudaStreamSynchronize behind a busy kernel" in probes("P6", status=1).stdout


def test_products_stay_exact_without_cublaslt(probes):
    assert endings(probes("P8", env={"CUDA_DOUBLE": "no-lt-kernel"}).stdout) == {"P8": "passed"}


def test_a_python_that_traces_nothing_fails(probes):
    done = probes("P12", "P13", env={"PYTHON": "true"}, status=1)
    assert endings(done.stdout) == {"P12": "FAILED", "P13": "FAILED"}


def test_without_a_gpu_nothing_passes(tmp_path):
    done = Kgate(tmp_path, BUILD / "bin" / "kgate-probes")(status=3)
    assert done.stdout == ""
    assert "NVIDIA driver" in done.stderr or "no GPU is visible" in done.stderr


@pytest.mark.parametrize("words", [("P15",), ("--drift", "soon"), ("--fast",)])
def test_bad_usage(probes, words):
    probes.refuses(*words)
