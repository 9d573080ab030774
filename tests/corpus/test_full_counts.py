"""The counts of the two suites whose full size takes seconds."""

from suite_cases import counts, results


def test_pos_embed(kgate):
    found = results(kgate, "pos-embed", "--size", "full")
    assert [entry["metrics"]["kernels"] for entry in found.values()] == [156, 126, 1]


def test_patch_embed(kgate):
    found = results(kgate, "patch-embed", "--size", "full")
    costs = ("device_ops", "slow_conv_fallbacks", "d2d_copies")
    assert counts(found["baseline"], *costs) == (513, 256, 294912)
    assert counts(found["optimized"], *costs) == (2, 0, 0)
    assert counts(found["fused"], *costs) == (1, 0, 0)
