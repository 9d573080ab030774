"""Runs an operator in a dry run, and keeps its values."""

import sys
from collections.abc import Callable
from typing import Any

import torch

from . import memory, reads, spool, steps
from .memory import BLANK, KNOWN, Place
from .schemas import Operator, tensors_in
from .spans import Span
from .steps import Step

# The steps of the graph that is being captured. They take effect at each replay.
captured: list[Callable[[], None]] | None = None

_MOST_BYTES_CLEARED = 32 << 20
_LAYERS = {"mm", "addmm", "bmm", "mv", "convolution", "index_select", "_softmax"}


def is_capturing() -> bool:
    return captured is not None and bool(spool.library.kgate_dry_capturing())


def apply(effect: Callable[[], None]) -> None:
    if captured is not None and is_capturing():
        captured.append(effect)
    else:
        effect()


def report_fault() -> None:
    """The program goes on, since the fault is not its own."""
    memory.doubt_all()
    spool.lose(f"kgate's observer failed, so values went untracked: {sys.exc_info()[1]!r}")


def _expected_size(step: Step) -> int:
    """What a sizing operator will download. Of an unknown tensor, all elements count, so that the
    work that depends on them still runs."""
    source, named = step.reads[0], step.named
    if not isinstance(source, Place):
        return 0  # the operator will refuse tensors of two devices
    dimension = named.get("dim")
    most = source.elements if dimension is None or not source.shape else source.shape[dimension]
    if step.operator.short_name == "equal":
        most = 0
    if step.state() == BLANK or not all(map(steps.is_small, step.reads)):
        return int(most)
    source.fill_blanks()
    with steps.computing():
        if step.operator.short_name == "equal":
            size = torch.equal(*map(steps.for_cpu, step.reads))
        elif step.operator.short_name == "nonzero":
            size = int(source.on_cpu().count_nonzero())
        else:
            unique = torch.unique_consecutive if b"consec" in step.operator.name else torch.unique
            size = unique(source.on_cpu(), dim=dimension).shape[dimension or 0]
    return int(size if size or step.state() == KNOWN else most)


def _prepare(step: Step, span: Span) -> None:
    operator = step.operator
    step.look()
    if span.untrusted:
        step.states = [BLANK] * len(step.states)
        return
    step.save_inputs()
    if operator.is_sizing and not span.reads_for_inner:
        span.reads_for_inner = True
        span.thread.watch.answer = _expected_size(step)
        span.thread.watch.answering = 1
    elif operator.is_collective or operator.short_name == "_local_scalar_dense":
        for item in step.reads:
            if isinstance(item, Place) and (item.elements == 1 or steps.is_small(item)):
                item.fill_blanks()


def _note_download(step: Step, span: Span, computed: bool) -> None:
    operator = step.operator
    if span.outer is not None and span.outer.reads_for_inner:
        return
    known = step.state() == KNOWN
    if operator.short_name == "copy_":
        target = step.named["self"]
        if known and computed and all(map(steps.is_small, step.reads)):
            return
        if reads.is_pytorchs_own(target):
            memory.mark_on_host(target, known=True)
            return
        if step.state() == BLANK and target.nbytes <= _MOST_BYTES_CLEARED:
            with steps.computing():
                target.zero_()
        reads.note_read()
        # Memory that NumPy shares cannot be resized. What is done with the array is not seen.
        if not target.untyped_storage().resizable():
            reads.note_guess(span.line)
    elif operator.short_name == "_local_scalar_dense":
        if not known and not reads.is_pytorchs_own(step.named["self"]):
            reads.note_read()
            reads.follow(span.line)
    elif not (known and computed and operator.is_sizing and all(map(steps.is_small, step.reads))):
        # Any other download is of what the operator's own kernels would have written.
        reads.note_read()
        reads.note_guess(span.line)


def _finish(step: Step, span: Span, returned: Any) -> None:
    operator = step.operator
    computed = True
    if operator.short_name in _LAYERS:
        reads.note_computing()
    if span.did_work() or span.failed:
        step.note_outputs(returned)
        if span.untrusted:
            step.forget()
        else:
            computed = step.finish()
            span.failed = not computed
    if span.downloaded() or (
        operator.is_sizing and span.thread.watch.downloads > span.first_counts[1]
    ):
        _note_download(step, span, computed)
    elif memory.unknown_on_host and operator.short_name != "copy_" and "indices" not in step.named:
        # Such as the lengths of packed sequences.
        for item in step.reads:
            if not isinstance(item, Place) and item.dim() and memory.is_unknown_on_host(item):
                reads.note_guess(span.line)


def _capture(step: Step, span: Span, call: Callable[[], Any]) -> Any:
    graph = captured
    assert graph is not None
    inner = len(graph)
    returned = call()
    if span.did_work() or span.failed:
        step.note_outputs(returned)
        if step.operator.is_computable:
            del graph[inner:]
        span.failed = not step.operator.is_computable and step.operator.library == "aten"
        step.keep_for_graph()
        graph.append(step.replay)
    return returned


def run_on_device(
    operator: Operator, span: Span, named: dict[str, Any], call: Callable[[], Any]
) -> Any:
    step = None
    try:
        step = Step(operator, named)
        capturing = captured is not None and is_capturing()
        if not capturing:
            _prepare(step, span)
    except Exception:
        report_fault()
        step = None
    if step is None:
        return call()
    if capturing:
        return _capture(step, span, call)
    try:
        returned = call()
    finally:
        if operator.is_sizing:
            span.thread.watch.answering = 0
    try:
        _finish(step, span, returned)
    except Exception:
        report_fault()
    return returned


def run_on_host(operator: Operator, named: dict[str, Any], call: Callable[[], Any]) -> Any:
    """Passes the mark of an unknown value on, from a CPU operator's inputs to its results."""
    known = not any(map(memory.is_unknown_on_host, operator.reads(named)))
    returned = call()
    if not known or operator.unread:
        for tensor in operator.writes(named) + ([] if known else tensors_in([returned])):
            memory.mark_on_host(tensor, known)
    if not known and operator.reads_values:
        reads.follow_on_host(is_scalar=operator.short_name == "_local_scalar_dense")
    return returned
