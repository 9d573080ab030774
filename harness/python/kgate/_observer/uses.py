"""From the stack at a read, innermost frame first, to the lines where its value may decide."""

import ast
from types import FrameType

from . import lines, syntax
from . import vocabulary as known
from .flow import Flow
from .paths import TEXT
from .syntax import Source, Use, last_name


def _running(frame: FrameType) -> list[tuple[Source, ast.expr]]:
    source = syntax.source_of(frame.f_code.co_filename)
    return [(source, node) for node in source.running(frame)] if source else []


def _calls_at(frame: FrameType) -> list[tuple[Source, ast.Call]]:
    return [(source, node) for source, node in _running(frame) if isinstance(node, ast.Call)]


def _is_percent_format(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(getattr(node.left, "value", None), str)


def _makes_text(node: ast.AST) -> bool:
    is_textual = isinstance(node, ast.Call) and last_name(node.func) in known.TEXTUAL
    return is_textual or isinstance(node, ast.JoinedStr) or _is_percent_format(node)


def _is_logging(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and known.is_logging(last_name(node.func))


def of_value(frames: list[FrameType], library_computes: bool = False) -> list[Use]:
    """A library call that computes on the GPU is no mere logger or tokenizer, whatever its name."""
    here, flow = frames[0], Flow(frames)
    starts = [(s, call) for s, call in _calls_at(here) if last_name(call.func) in known.READING]
    texts = [(source, node) for source, node in _running(here) if _is_percent_format(node)]
    # The user may have handed the tensor to a library's `add_scalar` or `decode`.
    users = next((f for f in frames if lines.owner(f.f_code.co_filename) == lines.USER), here)
    handed = [(s, call) for s, call in _calls_at(users) if _is_logging(call) or _makes_text(call)]
    if handed and users is not here and not library_computes:
        starts, texts = [], list(handed)
    # Anything else that takes a tensor's value uses it, as `if x:` and `items[x]` do.
    if not starts and not texts:
        return [Use(here.f_code.co_filename, here.f_lineno)]
    for source, call in starts:
        flow.reach(source, call, ())
    for source, node in texts:
        flow.reach(source, node, (TEXT,))
    return flow.run()


def of_text(frames: list[FrameType]) -> list[Use]:
    """PyTorch is formatting a tensor for the innermost of these frames."""
    flow = Flow(frames)
    for source, node in _running(frames[0]):
        if _makes_text(node):
            flow.reach(source, node, (TEXT,))
    return flow.run()
