"""A program's side of `kgate ab --keep-alive`."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def _wait_for_device() -> None:
    torch = sys.modules.get("torch")
    if torch is not None and torch.cuda.is_initialized():
        torch.cuda.synchronize()


def ab_steps(otherwise: int = 1) -> Iterator[int]:
    """Yields whenever `kgate ab --keep-alive` asks for a step, and elsewhere `otherwise` times.

        model = load()
        for _ in kgate.ab_steps():
            model(batch)

    The body of the loop is timed, until PyTorch's work on the current GPU has ended.
    """
    if "KGATE_AB_REQUESTS" not in os.environ:
        yield from range(otherwise)
        return
    with (
        open(os.environ["KGATE_AB_REQUESTS"], "rb") as requests,
        open(os.environ["KGATE_AB_REPLIES"], "wb", buffering=0) as replies,
    ):
        _wait_for_device()
        replies.write(b"ready\n")
        for step, request in enumerate(requests):
            if request != b"step\n":
                return
            began_ns = time.perf_counter_ns()
            yield step
            _wait_for_device()
            replies.write(b"done %d\n" % max(time.perf_counter_ns() - began_ns, 1))
