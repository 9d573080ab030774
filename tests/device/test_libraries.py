"""The CPU device's choice of oneDNN, OpenBLAS or plain loops, which only time may show."""

import pytest

WITHOUT_ONEDNN = {"KGATE_ONEDNN": "absent.so"}
WITHOUT_EITHER = {**WITHOUT_ONEDNN, "KGATE_OPENBLAS": "absent.so"}
NOT_COUNTS = ("rel_l2", "psnr_db", "ssim", "roofline_share")


def counts(run):
    assert {result["state"] for result in run["results"]} == {"ok"}
    return {
        (result["name"], str(result["params"]), name): value
        for result in run["results"]
        for name, value in result["metrics"].items()
        if not name.endswith("_ns") and name not in NOT_COUNTS
    }


def test_counts_do_not_depend_on_the_library(kgate):
    words = ["run", "patch-embed", "vae-decode", "--rounds", 0]
    kgate.env["KGATE_STRICT"] = "0"
    runs = [kgate.json(*words, env=env) for env in ({}, WITHOUT_ONEDNN, WITHOUT_EITHER)]
    named = [sorted({"onednn", "openblas"} & set(run["environment"])) for run in runs]
    assert named == [["onednn", "openblas"], ["openblas"], []]
    assert any(name == "peak_memory_bytes" for *_, name in counts(runs[0]))
    assert counts(runs[0]) == counts(runs[1]) == counts(runs[2])


@pytest.mark.parametrize("library", ["libm.so.6", "/dev/null"])
def test_a_file_that_is_not_onednn_is_passed_over(kgate, library):
    run = kgate.json("run", "patch-embed", "--rounds", 0, env={"KGATE_ONEDNN": library})
    assert "onednn" not in run["environment"]
    assert counts(run)
