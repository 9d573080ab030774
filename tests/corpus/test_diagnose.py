"""Findings on other people's real traces."""

import pytest
from driver import CORPUS


@pytest.mark.parametrize(
    ("trace", "shown", "not_shown"),
    [
        ("kineto/ddp_nccl.json.gz", {"layout-transposes"}, {"slow-conv", "unfused-attention"}),
        ("kineto/cuda_graphs.json.gz", {"hidden-sync"}, {"slow-conv"}),
        ("kineto/event_sync.json.gz", {"hidden-sync"}, {"launch-storm"}),
        ("kineto/bert_rocm.json.gz", {"hidden-sync"}, {"slow-conv"}),
        ("kineto/resnet50_2021_06.json.gz", {"pageable-copy"}, {"unfused-attention"}),
        ("kineto/resnet50_2021_01.json.gz", set(), {"slow-conv"}),
        ("kineto/gpu_only_rocm.json.gz", {"layout-transposes"}, {"hidden-sync"}),
        ("generated/patch_embed_before.json.gz", {"slow-conv"}, set()),
        ("generated/patch_embed_after.json.gz", set(), {"slow-conv"}),
    ],
)
def test_findings(kgate, trace, shown, not_shown):
    kgate("import", CORPUS / "traces" / trace)
    rules = {found["rule"] for found in kgate.json("diagnose")["findings"]}
    assert shown <= rules and not not_shown & rules
