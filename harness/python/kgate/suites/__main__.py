"""Runs a file's suites for kgate, which does all the judging.

    python -m kgate.suites FILE DEVICE REQUESTS REPLIES

Each request is a line of JSON that names a method of `Server`, and each gets a line in reply. The
bytes of any outputs follow that line.
"""

from __future__ import annotations

import ctypes
import gc
import inspect
import json
import random
import runpy
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kgate.suites import Suite, outputs, parameters
from kgate.suites.parameters import MistakeError

Reply = dict[str, Any]
REFERENCE = "reference"
FRAMEWORKS = ("torch", "onnxruntime", "triton", "numpy")


def load(path: Path) -> dict[str, Suite]:
    sys.argv = [str(path)]
    sys.path[0] = str(path.resolve().parent)
    module = runpy.run_path(str(path), run_name=path.stem)
    suites = list({id(each): each for each in module.values() if isinstance(each, Suite)}.values())
    if not suites:
        raise MistakeError("it has no function marked @kgate.suite")
    by_name = {suite.name: suite for suite in suites}
    if len(by_name) < len(suites):
        raise MistakeError("two of its suites have one name")
    return by_name


def seed() -> None:
    random.seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


def torch_on_gpu() -> Any:
    torch = sys.modules.get("torch")
    return torch if torch and torch.cuda.is_initialized() else None


class Server:
    def __init__(self, path: Path, device: str) -> None:
        self.path, self.device = path, device
        self.suites: dict[str, Suite] = {}
        self.variants: dict[str, Callable[[], object]] = {}
        self.warm_ups = 0
        self.pending: list[bytes] = []

    def wait(self) -> None:
        if torch := torch_on_gpu():
            torch.cuda.synchronize()
        elif self.device == "cuda":
            ctypes.CDLL("libcuda.so.1").cuCtxSynchronize()

    def build(self, suite: Suite, values: Mapping[str, object]) -> None:
        self.variants = {}
        gc.collect()
        if torch := torch_on_gpu():
            torch.cuda.empty_cache()
        try:
            inspect.signature(suite.build).bind(**values, device=self.device)
        except TypeError as error:
            wanted = ", ".join([*values, "device"])
            raise MistakeError(f"{suite.name} must take ({wanted}): {error}") from None
        seed()
        made = suite.build(**values, device=self.device)
        if not isinstance(made, Mapping) or "baseline" not in made:
            raise MistakeError(f"{suite.name} must return a dict of variants, with a 'baseline'")
        for name, variant in made.items():
            if not isinstance(name, str) or not callable(variant):
                raise MistakeError(f"{suite.name}: the variant {name!r} must be a named function")
        self.variants = {"baseline": made["baseline"], **made}
        self.wait()

    def measured(self) -> list[str]:
        return [name for name in self.variants if name != REFERENCE]

    def describe_suite(self, suite: Suite) -> Reply:
        described = parameters.describe(suite)
        limits = suite.tolerance
        limits = limits if isinstance(limits, Mapping) else {} if limits is None else {"": limits}
        if not all(isinstance(limit, int | float) and 0 <= limit < 1 for limit in limits.values()):
            raise MistakeError(f"{suite.name}: a tolerance is a number from 0 to below 1")
        fault = None
        try:
            self.build(suite, parameters.values_at(suite, "smoke"))
        except MistakeError:
            raise
        except (Exception, SystemExit) as error:
            fault = self.explain(error)
        return {
            "name": suite.name,
            "summary": (inspect.getdoc(suite.build) or "").partition("\n")[0] or None,
            "params": described,
            "variants": self.measured() or ["baseline"],
            "has_reference": REFERENCE in self.variants,
            "tolerance": dict(limits),
            "peer_of": suite.peer_of,
            "fault": fault,
        }

    def describe(self) -> Reply:
        return {"suites": [self.describe_suite(suite) for suite in self.suites.values()]}

    def set_up(self, suite: str, params: Mapping[str, str], variants: list[str]) -> Reply:
        chosen = self.suites[suite]
        self.warm_ups = chosen.warm_ups
        self.build(chosen, {key: parameters.read(chosen, key, params[key]) for key in params})
        if (found := self.measured()) != variants:
            self.variants = {}
            raise MistakeError(f"its variants are {found} here, but {variants} at the smoke size")
        loaded = [name for name in FRAMEWORKS if name in sys.modules]
        return {"facts": {f"{name}_version": sys.modules[name].__version__ for name in loaded}}

    def outputs(self, variant: str) -> Reply:
        value = self.variants[variant]()
        self.wait()
        found = list(outputs.flatten(value))
        self.pending = [output.content for output in found]
        return {"outputs": [[output.name, output.dtype, output.shape] for output in found]}

    def time(self, variant: str) -> Reply:
        run, torch = self.variants[variant], torch_on_gpu()
        marks = [torch.cuda.Event(enable_timing=True) for _ in range(2 if torch else 0)]
        if marks:
            marks[0].record()
        start_ns = time.perf_counter_ns()
        run()
        if marks:
            marks[1].record()
        self.wait()
        reply: Reply = {"wall_ns": time.perf_counter_ns() - start_ns}
        if marks:
            reply["device_ns"] = 1e6 * marks[0].elapsed_time(marks[1])
        return reply

    def trace(self, variant: str, name: str) -> Reply:
        from kgate._observer import spool

        run = self.variants[variant]
        # What set-up and earlier variants left in the cache is not this one's memory.
        if torch := torch_on_gpu():
            torch.cuda.empty_cache()
        for _ in range(self.warm_ups):
            run()
            self.wait()
        spool.library.kgate_range_push(spool.encode(name))
        try:
            run()
        finally:
            spool.library.kgate_range_pop()
        self.wait()
        return {}

    def explain(self, error: BaseException) -> str:
        """Prints the traceback, and gives one line with the place in the suite's own file."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename == str(self.path)]
        if own:
            shown = traceback.format_list(frames[frames.index(own[0]) :])
            print("Traceback (most recent call last):\n", *shown, sep="", end="", file=sys.stderr)
        print(*traceback.format_exception_only(error), sep="", end="", file=sys.stderr)
        place = f" at {self.path.name}:{own[-1].lineno}" if own else ""
        reason = str(error).strip().partition("\n")[0]
        return f"it raised {type(error).__name__}{place}: {reason}"

    def answer(self, request: Reply) -> Reply:
        try:
            self.suites = self.suites or load(self.path)
            return dict(getattr(self, request.pop("do"))(**request))
        except MistakeError as error:
            return {"error": str(error), "bad_input": True}
        except ImportError as error:
            advice = f"; this Python is {sys.executable}, and --python names another"
            return {"error": self.explain(error) + advice}
        except (Exception, SystemExit) as error:
            return {"error": self.explain(error), "bad_input": not self.suites}


def main() -> None:
    path, device, requests, replies = sys.argv[1:]
    server = Server(Path(path), device)
    with open(requests, "rb") as incoming, open(replies, "wb") as outgoing:
        for line in incoming:
            outgoing.write(json.dumps(server.answer(json.loads(line))).encode() + b"\n")
            while server.pending:
                outgoing.write(server.pending.pop(0))
            outgoing.flush()


if __name__ == "__main__":
    main()
