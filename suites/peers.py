"""What every suite's peer.py shares: the command line, tensor files, checks, ranges and timing.

A peer is the suite's pair written in plain PyTorch. It describes itself with a `Peer` and calls
`main`. The result is one JSON object on standard output. Exit statuses are kgate's: 1 for a wrong
output, 2 for bad usage or input, 3 when the peer cannot run here.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import torch

Outputs = dict[str, torch.Tensor]
Variant = Callable[[], Outputs]
Record = dict[str, Any]

WRONG, BAD_INPUT, UNAVAILABLE = 1, 2, 3
TRACED_ITERATIONS = 2
FEWEST_ROUNDS, MOST_ROUNDS, TIMING_BUDGET_NS = 5, 200, 5e9
FILE_DTYPES = {
    "F64": torch.float64,
    "F32": torch.float32,
    "F16": torch.float16,
    "BF16": torch.bfloat16,
    "I64": torch.int64,
    "I32": torch.int32,
    "U8": torch.uint8,
}


def stop(status: int, message: str) -> NoReturn:
    print(f"peer: {message}", file=sys.stderr)
    sys.exit(status)


def read_tensor_file(path: Path) -> tuple[dict[str, str], Outputs]:
    """The metadata and tensors of a safetensors file."""
    try:
        content = path.read_bytes()
        data_start = 8 + int.from_bytes(content[:8], "little")
        header = json.loads(content[8:data_start])
        metadata = dict(header.pop("__metadata__"))
        tensors = {}
        for name, entry in header.items():
            start, end = (data_start + offset for offset in entry["data_offsets"])
            dtype, data = FILE_DTYPES[entry["dtype"]], bytearray(content[start:end])
            flat = torch.frombuffer(data, dtype=dtype) if data else torch.empty(0, dtype=dtype)
            tensors[name] = flat.reshape(entry["shape"])
    except OSError as error:
        stop(BAD_INPUT, f"cannot read {path}: {error.strerror}")
    except (ValueError, KeyError, TypeError, AttributeError, RuntimeError):
        stop(BAD_INPUT, f"{path} is not a safetensors file with metadata")
    return metadata, tensors


@dataclass
class Inputs:
    """One case: a size's parameters and made-up tensors, or a tensor file's."""

    device: torch.device
    size: str
    params: Mapping[str, str | int]
    file: Outputs | None

    def integer(self, name: str) -> int:
        return self.integers(name)[0]

    def integers(self, name: str) -> list[int]:
        try:
            return [int(word) for word in str(self.params[name]).split(",")]
        except ValueError:
            stop(BAD_INPUT, f"{name} takes whole numbers, not {self.params[name]!r}")

    def given(self, name: str) -> torch.Tensor | None:
        """`in.NAME` of the tensor file, on the host. None when there is no file."""
        if self.file is not None and f"in.{name}" not in self.file:
            stop(BAD_INPUT, f"the tensor file has no in.{name}")
        return None if self.file is None else self.file[f"in.{name}"]

    def tensor(
        self,
        name: str,
        shape: Sequence[int],
        dtype: torch.dtype,
        uniform: tuple[float, float] | None = None,
    ) -> torch.Tensor:
        """An input on the device. A made-up one is uniform in the given range, or else N(0, 1)."""
        given = self.given(name)
        if given is not None:
            if list(given.shape) != list(shape):
                stop(BAD_INPUT, f"in.{name} has the shape {list(given.shape)}, not {list(shape)}")
            return given.to(self.device, dtype)
        seeded = torch.Generator(self.device).manual_seed(zlib.crc32(name.encode()))
        made = torch.empty(tuple(shape), dtype=dtype, device=self.device)
        if uniform:
            return made.uniform_(*uniform, generator=seeded)
        return made.normal_(generator=seeded)


@dataclass
class Peer:
    suite: str
    # The parameters of "smoke" and "full". A tensor file's metadata overrides those of "smoke".
    sizes: Mapping[str, Mapping[str, str | int]]
    # Makes the inputs and returns the variants by name, "baseline" first.
    build: Callable[[Inputs], Mapping[str, Variant]]
    # The relative L2 error allowed against float64, by output. Other outputs must be equal.
    tolerances: Mapping[str, float] = field(default_factory=dict)
    # Outputs that hold a count. Element i of a tensor file's is the count of variant i.
    counts: Sequence[str] = ()


class Ranges:
    """Ranges for the profiler and NVTX. They are off while timing and compiling.

    One inside another is named OUTER/INNER, so that each variant's stay apart, as a suite's do.
    """

    def __init__(self) -> None:
        self.device: torch.device | None = None
        self.open_names: list[str] = []

    @contextmanager
    def _open(self, name: str) -> Iterator[None]:
        on_gpu = self.device is not None and self.device.type == "cuda"
        self.open_names.append(name)
        path = "/".join(self.open_names)
        nvtx = torch.cuda.nvtx.range(path) if on_gpu else nullcontext()
        try:
            with torch.profiler.record_function(path), nvtx:
                yield
        finally:
            self.open_names.pop()

    def __call__(self, name: str) -> Any:  # noqa: ANN401
        return nullcontext() if self.device is None else self._open(name)


named_range = Ranges()


def wait(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)


def relative_error(actual: torch.Tensor, expected: torch.Tensor) -> float:
    """Infinite for another shape or a NaN. Works in pieces, as an output may be very large."""
    if actual.shape != expected.shape:
        return math.inf
    error = norm = 0.0
    for ours, theirs in zip(
        actual.reshape(-1).split(1 << 22), expected.reshape(-1).split(1 << 22), strict=True
    ):
        exact = theirs.to(ours.device, torch.float64)
        error += float((ours.double() - exact).square().sum())
        norm += float(exact.square().sum())
    if error == 0:
        return 0.0
    return math.sqrt(error / norm) if norm > 0 and not math.isnan(error) else math.inf


def check(variant: str, output: str, against: str, error: float, limit: float) -> Record:
    return {
        "variant": variant,
        "output": output,
        "against": against,
        "rel_l2": error if math.isfinite(error) else None,
        "limit": limit,
        "passed": error <= limit,
    }


def check_against_file(
    peer: Peer, index: int, variant: str, outputs: Outputs, file: Outputs
) -> list[Record]:
    checks = []
    for name, actual in outputs.items():
        for key in (f"out.{name}", f"out.{name}_{variant}"):
            if key not in file:
                continue
            expected = file[key][index] if name in peer.counts else file[key]
            # Only a wide float holds a reference. Anything else holds the very bits to expect.
            is_reference = expected.dtype in (torch.float32, torch.float64)
            limit = peer.tolerances.get(name, 0.0) if is_reference else 0.0
            checks.append(check(variant, name, key, relative_error(actual, expected), limit))
    if not checks:
        stop(BAD_INPUT, f"the tensor file has no output that {variant} gives")
    return checks


def check_against_baseline(
    peer: Peer, variant: str, outputs: Outputs, baseline: Outputs
) -> list[Record]:
    """Each of the two may be a whole tolerance from the truth."""
    return [
        check(
            variant,
            name,
            "baseline",
            relative_error(actual, baseline[name]),
            2 * peer.tolerances.get(name, 0.0),
        )
        for name, actual in outputs.items()
        if name in baseline and name not in peer.counts
    ]


def check_variants(peer: Peer, inputs: Inputs, variants: Mapping[str, Variant]) -> list[Record]:
    """Runs each variant once, which also warms it up."""
    checks: list[Record] = []
    baseline: Outputs = {}
    for index, (name, run) in enumerate(variants.items()):
        if inputs.file is not None:
            checks += check_against_file(peer, index, name, run(), inputs.file)
        elif index == 0:
            baseline = run()
        else:
            checks += check_against_baseline(peer, name, run(), baseline)
    return checks


def run_in_ranges(device: torch.device, variants: Mapping[str, Variant]) -> None:
    named_range.device = device
    for _ in range(TRACED_ITERATIONS):
        for name, run in variants.items():
            with named_range(name):
                run()
            wait(device)
    named_range.device = None


def write_trace(device: torch.device, variants: Mapping[str, Variant], path: Path) -> None:
    activities = [torch.profiler.ProfilerActivity.CPU]
    if device.type == "cuda":
        activities.append(torch.profiler.ProfilerActivity.CUDA)
    with torch.profiler.profile(activities=activities) as profile:
        run_in_ranges(device, variants)
    profile.export_chrome_trace(str(path))


def compile_variants(
    variants: Mapping[str, Variant],
) -> tuple[dict[str, Variant], dict[str, Record]]:
    """The variants that compile, and for each variant how far it moved or why it did not."""
    compiled: dict[str, Variant] = {}
    notes: dict[str, Record] = {}
    for name, run in variants.items():
        try:
            candidate = torch.compile(run)
            outputs, eager = candidate(), run()
            # A second call finds any guard that would compile again while timing.
            candidate()
        except Exception as error:  # A compiler can fail in any way; the eager figures still stand.
            reason = str(error).strip().partition("\n")[0]
            notes[name] = {"error": f"{type(error).__name__}: {reason}"}
            continue
        moved = max(relative_error(outputs[key], eager[key]) for key in eager)
        if math.isfinite(moved):
            compiled[name], notes[name] = candidate, {"rel_l2_to_eager": moved}
        else:
            notes[name] = {"error": "the compiled output has another shape, or a NaN"}
    return compiled, notes


def time_variants(device: torch.device, runs: Mapping[tuple[str, str], Variant]) -> list[Record]:
    """Wall time to a final wait, in rounds that each start with another variant."""
    keys = list(runs)
    samples: dict[tuple[str, str], list[int]] = {key: [] for key in keys}
    spent_ns = 0
    for number in range(MOST_ROUNDS):
        if number >= FEWEST_ROUNDS and spent_ns > TIMING_BUDGET_NS:
            break
        first = number % len(keys)
        for key in keys[first:] + keys[:first]:
            start = time.perf_counter_ns()
            runs[key]()
            wait(device)
            samples[key].append(time.perf_counter_ns() - start)
            spent_ns += samples[key][-1]
    return [
        {"variant": name, "mode": mode, "latency_ns": statistics.median(times), "samples_ns": times}
        for (name, mode), times in samples.items()
    ]


def parse_options(peer: Peer) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=f"The {peer.suite} suite's pair in PyTorch.")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--size", choices=["smoke", "full"], default="smoke")
    parser.add_argument(
        "--golden", type=Path, metavar="FILE", help="take inputs and outputs from a tensor file"
    )
    parser.add_argument(
        "--trace-out", type=Path, metavar="FILE", help="write the PyTorch profiler's trace"
    )
    parser.add_argument("--time", action="store_true", help="time the variants")
    parser.add_argument("--compile", action="store_true", help="also run under torch.compile")
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        stop(UNAVAILABLE, "this PyTorch finds no CUDA device")
    if options.trace_out:
        try:
            options.trace_out.touch()
        except OSError as error:
            stop(BAD_INPUT, f"cannot write {options.trace_out}: {error.strerror}")
    return options


def read_inputs(peer: Peer, options: argparse.Namespace) -> Inputs:
    device = torch.device(options.device)
    if options.golden is None:
        return Inputs(device, options.size, peer.sizes[options.size], None)
    metadata, tensors = read_tensor_file(options.golden)
    if metadata.get("suite") != peer.suite:
        stop(BAD_INPUT, f"{options.golden} is for {metadata.get('suite')}, not {peer.suite}")
    return Inputs(device, "smoke", {**peer.sizes["smoke"], **metadata}, tensors)


def measure(peer: Peer, options: argparse.Namespace) -> Record:
    inputs = read_inputs(peer, options)
    device = inputs.device
    variants = peer.build(inputs)
    checks = check_variants(peer, inputs, variants)
    report: Record = {
        "suite": peer.suite,
        "size": None if options.golden else options.size,
        "device": {
            "kind": device.type,
            "name": torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU",
        },
        "torch": torch.__version__,
        "threads": torch.get_num_threads(),
        "passed": all(entry["passed"] for entry in checks),
        "checks": checks,
    }
    if not report["passed"]:
        return report
    if options.trace_out:
        write_trace(device, variants, options.trace_out)
    elif device.type == "cuda":
        # For a tracer outside the process, such as `kgate record`.
        run_in_ranges(device, variants)
    runs = {(name, "eager"): run for name, run in variants.items()}
    if options.compile:
        compiled, report["compiled"] = compile_variants(variants)
        runs.update({(name, "compiled"): run for name, run in compiled.items()})
    if options.time:
        report["timings"] = time_variants(device, runs)
    return report


def main(peer: Peer) -> None:
    options = parse_options(peer)
    # FP32 means FP32 in kgate, and sums stay in FP32.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
    with torch.no_grad():
        report = measure(peer, options)
    print(json.dumps(report))
    for entry in report["checks"]:
        if not entry["passed"]:
            stop(WRONG, "{variant}'s {output} differs from {against}".format(**entry))
