"""Accepting and gating real traces."""

import pytest
from driver import CORPUS
from gates import checks, judge

TRACES = CORPUS / "traces"


@pytest.mark.parametrize(
    "files",
    [
        "kineto/alexnet.json.gz",
        "kineto/bert_rocm.json.gz",
        "kineto/cuda_graphs.json.gz",
        "kineto/qwen_h100.json.gz",
        "kineto/sglang_rocm.json.gz",
        "kineto/rank0.json.gz kineto/rank1.json.gz",
        "nsys/nvfuser.sqlite.gz",
        "ort/tableformer_cpu.json.gz",
        "generated/quoted_name.json.gz",
    ],
)
def test_a_run_meets_its_accepted_counts_exactly(kgate, files):
    kgate("import", "--name", "job", *[TRACES / file for file in files.split()])
    kgate("accept")
    outcome = judge(kgate, status=0)
    assert all(check["value"] == check["limit"] for check in outcome["checks"])
    assert outcome["notes"] == []
    assert kgate.json("accept")["files"][0]["written"] is False


def test_undoing_a_fix_fails(kgate):
    kgate("import", "--name", "job", TRACES / "generated/patch_embed_after.json.gz")
    kgate("accept")
    kgate("import", "--name", "job", TRACES / "generated/patch_embed_before.json.gz")
    assert "slow_conv_fallbacks" in {c["metric"] for c in checks(judge(kgate, status=1), "fail")}
