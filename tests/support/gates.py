"""What the gate's tests share."""

import json
import shlex
import textwrap

from chrome_trace import Trace, span
from stores import Store

VERDICTS = {0: "pass", 1: "fail", 3: "unknown"}


def add_run(kgate, results, **columns):
    with Store(kgate.db) as store:
        return store.add_run(results, **columns)


def rules_file(kgate, body, name="rules.yml"):
    """Writes a file whose list of rules is `body`, which starts on line 3."""
    rules = textwrap.indent(textwrap.dedent(body).strip("\n"), "  ")
    kgate.write(name, f"version: 1\nrules:\n{rules}\n")
    return name


def judge(kgate, *words, status, rules=None):
    """The outcome of `gate`, whose verdict must agree with its exit status."""
    given = ["--rules", rules_file(kgate, rules)] if rules else []
    outcome = kgate.json("gate", *words, *given, status=status)
    assert outcome["verdict"] == VERDICTS[status]
    return outcome


def checks(outcome, status):
    return [check for check in outcome["checks"] if check["status"] == status]


def only(outcome, status):
    found = checks(outcome, status)
    assert len(found) == 1, found
    return found[0]


def import_steps(kgate, steps, *words, name="train", cut=False, after=()):
    """Imports a PyTorch trace with a range `step` for each list of work.

    Work is a kernel's name, "download", or (range name, list of work). `after` follows the steps.
    """
    events, clock = [], [0]

    def add(category, title, start, length, on_device=False, **details):
        events.append(
            {"ph": "X", "cat": category, "name": title, "ts": start, "dur": length}
            | {"pid": 0 if on_device else 9, "tid": 7 if on_device else 9, "args": details}
        )

    def walk(work):
        start = clock[0] = clock[0] + 10
        if isinstance(work, tuple):
            for part in work[1]:
                walk(part)
            clock[0] += 10
            add("user_annotation", work[0], start, clock[0] - start)
        elif work == "download":
            add("cuda_runtime", "cudaMemcpyAsync", start, 2, correlation=start)
            title = "Memcpy DtoH (Device -> Pageable)"
            add("gpu_memcpy", title, start + 1, 1, True, correlation=start, stream=7, bytes=4)
        else:
            add("cuda_runtime", "cudaLaunchKernel", start, 2, correlation=start)
            add("kernel", work, start + 3, 4, True, correlation=start, stream=7, device=0)

    for step in steps:
        walk(("step", step))
    for work in after:
        walk(work)
    devices = [{"id": 0, "name": "Test GPU"}]
    content = json.dumps({"deviceProperties": devices, "traceEvents": events})
    kgate.write("trace.json", content[:-2] + ', {"ph": "X", "na' if cut else content)
    kgate("import", "trace.json", "--name", name, *words, status=None if cut else 0)


class Program:
    """Builds a PyTorch trace from nested work, on one thread and one stream.

    Work is a kernel's name, a list of work, or what one of the functions below gives.
    """

    def __init__(self, *work, device="Test GPU", rank=None):
        members = {"deviceProperties": [{"id": 0, "name": device}]}
        if rank is not None:
            members["distributedInfo"] = {"rank": rank}
        self.trace, self.now = Trace(**members), 0
        self.add(list(work))

    def tick(self):
        self.now += 10
        return self.now

    def add(self, work):
        if isinstance(work, str):
            self.trace.kernel(work, self.tick())
        elif isinstance(work, list):
            for part in work:
                self.add(part)
        else:
            work(self)


def within(name, *work, category="user_annotation"):
    def add(program):
        start = program.tick()
        program.add(list(work))
        program.trace.add(span(category, name, start, program.tick() - start))

    return add


def step(*work):
    return within("ProfilerStep", *work)


def at(line, operator, *work, file="model.py"):
    call = within(operator, *work, category="cpu_op")
    return within(f"{file}({line}): forward", call, category="python_function")


def copy(what="DtoH (Device -> Pinned)", size=4):
    return lambda program: program.trace.copy(what, program.tick(), size)


def wait(program):
    program.trace.call("cudaStreamSynchronize", program.tick())


def graph(*kernels):
    def add(program):
        program.trace.call("cudaGraphLaunch", program.tick())
        for kernel in kernels:
            program.trace.record("kernel", kernel, program.tick(), 2)

    return add


def queued(program):
    """A kernel whose launch came before the trace began."""
    program.trace.correlation += 1
    program.trace.record("kernel", "earlier", program.tick(), 2)


def load(kgate, *work, words=(), name="train", **where):
    """Imports one program, or a list of them as ranks, and gives the run's id."""
    programs = work if isinstance(work[0], Program) else [Program(*work, **where)]
    files = [kgate.write(f"t{i}.json", each.trace.text()) for i, each in enumerate(programs)]
    return kgate.json("import", "--name", name, *words, *files)["run"]


def messages(outcome, status="fail"):
    return [f"{check['title']}: {check['message']}" for check in checks(outcome, status)]


def follow(kgate, command):
    """Runs a command that kgate suggested, as it was shown."""
    return kgate(*shlex.split(command)[1:])
