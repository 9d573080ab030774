"""A loop whose sizes grow with each step passes when it only runs longer."""

import pytest
from gates import judge, messages
from written_trace import VENDOR_CALL, DryTrace


def decode(kgate, steps, flops=lambda n: 1000 + 50 * n, peak=lambda n: 4096 * (1 + n // 3), **more):
    """A prefill and then `steps` steps, each with two layers."""
    trace = DryTrace()
    for n in range(steps + 1):
        start = 100 * n
        trace.add("user_annotation", "decode", start, 90)
        trace.add("arena", "", start + 1, bytes=peak(n))
        for layer in (10, 30):
            trace.add("user_annotation", "attention", start + layer, 10)
            work = flops(n) if n else 10**9
            trace.kernel("gemm", start + layer + 1, flags=VENDOR_CALL, bytes=work)
        if n == more.get("extra_at"):
            trace.kernel("extra", start + 60)
    return kgate.json("import", "--name", "w", kgate.write("t.json", trace.text()))


def verdicts(kgate, status):
    judge(kgate, "--against", 1, "--steps", "decode", status=status)
    kgate("accept", 1, "--steps", "decode")
    return messages(judge(kgate, status=status))


GROWTHS = {
    "a line": lambda n: 1000 + 50 * n,
    "stairs": lambda n: 1000 + 50 * (n // 4),
    "a parabola": lambda n: 1000 + 7 * n * n,
}


@pytest.mark.parametrize("growth", GROWTHS)
@pytest.mark.parametrize(("before", "after"), [(17, 22), (17, 90), (60, 150), (90, 17)])
def test_the_same_code_passes_at_any_length(kgate, growth, before, after):
    runs = [decode(kgate, steps, GROWTHS[growth]) for steps in (before, after)]
    peaks = [run["results"][0]["metrics"]["peak_memory_bytes"] for run in runs]
    assert peaks == [4096 * (1 + steps // 3) for steps in (before, after)]
    verdicts(kgate, 0)
    kgate("accept")


RISES = {
    "each step": (20, {"flops": lambda n: 1001 + 50 * n}, "flops"),
    "each step of a shorter run": (6, {"flops": lambda n: 1060 + 50 * n}, "flops"),
    "each step of a far longer run": (900, {"flops": lambda n: 1010 + 50 * n}, "flops"),
    "a faster growth": (20, {"flops": lambda n: 1000 + 51 * n}, "flops"),
    "a leap in later steps": (20, {"flops": lambda n: 1000 + 50 * n + 900 * (n > 15)}, "flops"),
    "the peak": (20, {"peak": lambda n: 4096 * (2 + n // 3)}, "peak_memory_bytes"),
    "a launch in a later step": (20, {"extra_at": 18}, "kernels"),
}


@pytest.mark.parametrize("rise", RISES)
def test_a_real_rise_fails_at_any_length(kgate, rise):
    steps, change, metric = RISES[rise]
    decode(kgate, 12)
    decode(kgate, steps, **change)
    assert any(f"({metric} " in message for message in verdicts(kgate, 1))


def test_a_size_that_had_stopped_growing_may_not_go_on(kgate):
    decode(kgate, 12, lambda n: 1000 + 50 * min(n, 8))
    decode(kgate, 20, lambda n: 1000 + 50 * (min(n, 8) + max(n - 12, 0)))
    verdicts(kgate, 1)


def test_a_new_leak_fails_in_a_longer_run(kgate):
    decode(kgate, 12, lambda _: 1000, lambda _: 4096)
    decode(kgate, 20, lambda _: 1000, lambda n: 4096 * (1 + n // 15))
    verdicts(kgate, 1)
