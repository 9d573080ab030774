"""Reports of real traces."""

import shutil

import pytest
from driver import CORPUS
from pages import read_page

TRACES = CORPUS / "traces"
pytestmark = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is not installed")


@pytest.mark.parametrize(
    "files, main_kind",
    [
        (["kineto/resnet50_2021_06.json.gz"], "convolution"),
        (["kineto/bert_rocm.json.gz"], "GEMM"),
        (["kineto/rank0.json.gz", "kineto/rank1.json.gz"], "communication"),
        (["nsys/two_gpu_after.sqlite.gz"], "attention"),
    ],
)
def test_time_goes_to_the_right_kind_of_kernel(kgate, files, main_kind):
    kgate("import", "--name", "job", *[TRACES / file for file in files])
    page = read_page(kgate.folder / kgate.json("report")["page"])
    assert any(title.endswith(": timeline") for title in page.pictures)
    (kinds,) = [table for table in page.all("table") if table.all("th")[0].text == "Kind"]
    times = {
        row.all("th")[0].text: float(row.all("td")[-1].attributes["data-v"])
        for row in kinds.all("tbody")[0].all("tr")
    }
    assert max(times, key=times.get) == main_kind
    assert times.get("other", 0) < 0.05 * sum(times.values())


def test_a_trace_without_a_device_shows_no_kernel_count(kgate):
    kgate("import", "--name", "job", TRACES / "ort/tableformer_cpu.json.gz")
    page = read_page(kgate.folder / kgate.json("report")["page"])
    (row,) = page.all("table", "summary")[0].rows
    assert "nodes" in row and "kernels" not in row


def test_a_fix_shows_in_the_comparison(kgate):
    for name in ("before", "after"):
        kgate("import", "--name", name, TRACES / f"generated/patch_embed_{name}.json.gz")
    page = read_page(kgate.folder / kgate.json("report", "--against", "id:1")["page"])
    assert any(
        "slow-conv fallbacks" in row and "better" in row for row in page.part("changes").rows
    )
