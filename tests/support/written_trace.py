"""Traces as `--trace-out` writes them, with a dry run's events. Times are microseconds."""

import json

SEES_DEVICE, SEES_HOST_OPS, SEES_DRY_RUN, SEES_READS = 0xF1, 1 << 1, 1 << 8, 1 << 9
VENDOR_CALL, CHANNELS_FIRST, COLLECTIVE, WIDE_INPUTS = (1 << bit for bit in range(6, 10))


class DryTrace:
    def __init__(self):
        self.events = []

    def add(self, cat, name, ts, dur=0, tid=1, **args):
        head = {"ph": "X", "cat": cat, "name": name, "pid": tid, "tid": tid}
        self.events.append(head | {"ts": ts, "dur": dur, "args": args})
        return self

    def kernel(self, name, ts, **args):
        correlation = len(self.events) + 1
        self.add("cuda_runtime", "cudaLaunchKernel", ts, 0.5, correlation=correlation)
        return self.add("kernel", name, ts + 0.5, 0.1, 2, correlation=correlation, **args)

    def text(self, **part):
        part = {"version": 2, "subject": "w", "device_kind": "dry", "device_name": "GPU"} | part
        part.setdefault("sees", SEES_DEVICE | SEES_HOST_OPS | SEES_DRY_RUN | SEES_READS)
        head = [{"ph": "M", "name": "kgate_part", "args": part | {"events": len(self.events)}}]
        for tid, device in (1, -1), (2, 0):
            args = {"process": 1, "thread": tid, "device": device}
            head.append({"ph": "M", "name": "thread_name", "pid": tid, "tid": tid, "args": args})
        return json.dumps({"traceEvents": head + self.events})
