"""What the gate's tests share."""

import json
import textwrap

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
