"""Small traces as PyTorch's profiler writes them. Times are microseconds."""

import json
from pathlib import Path

# Real traces of PyTorch 2.10 and ONNX Runtime 1.24 on a CPU, five steps each.
RECORDED = Path(__file__).resolve().parents[1] / "traces"


def span(cat, name, ts, dur, pid=100, tid=100, **args):
    head = {"ph": "X", "cat": cat, "name": name, "pid": pid, "tid": tid}
    return head | {"ts": ts, "dur": dur, "args": args}


class Trace:
    def __init__(self, **members):
        self.members = members
        self.events = []
        self.correlation = 0

    def add(self, *events):
        self.events += events
        return self

    def range(self, name, ts, dur, **where):
        return self.add(span("user_annotation", name, ts, dur, **where))

    def op(self, name, ts, dur=1, **where):
        return self.add(span("cpu_op", name, ts, dur, **where))

    def call(self, name, ts, dur=1, **where):
        self.correlation += 1
        return self.add(span("cuda_runtime", name, ts, dur, correlation=self.correlation, **where))

    def record(self, cat, name, ts, dur, device=0, **args):
        """Device work of the latest call."""
        return self.add(span(cat, name, ts, dur, device, 7, correlation=self.correlation, **args))

    def kernel(self, name, ts, dur=2, delay=3, device=0, **where):
        self.call("cudaLaunchKernel", ts, **where)
        return self.record("kernel", name, ts + delay, dur, device)

    def copy(self, what, ts, size, **where):
        self.call("cudaMemcpyAsync", ts, **where)
        return self.record("gpu_memcpy", f"Memcpy {what}", ts + 2, 1, bytes=size)

    def text(self, **style):
        return json.dumps({**self.members, "traceEvents": self.events}, **style)


def steps(count, kernels=2, **members):
    """Steps of 100 us, each with some kernels, a download of 4 bytes and a wait."""
    trace = Trace(**members)
    for step in range(count):
        trace.range(f"ProfilerStep#{step}", 100 * step, 90)
        for i in range(kernels):
            trace.kernel(f"kernel_{i}", 100 * step + 5 * i + 1)
        trace.copy("DtoH (Device -> Pageable)", 100 * step + 70, 4)
        trace.call("cudaStreamSynchronize", 100 * step + 80)
    return trace


def imported(kgate, content, *options):
    """The run that a trace gives, as the workload `w`."""
    path = kgate.write("trace.json", content.text() if isinstance(content, Trace) else content)
    return kgate.json("import", "--name", "w", path, *options)
