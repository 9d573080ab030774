"""Follows a value that was never computed through the program's source, to what it may decide.

The program gets plain numbers, lists and arrays. A subclass could not see `range(n)` or
`math.isnan(x)`, and would change what torch.compile does. So the source is read instead. A value is
harmless only if every way that it can take ends in a log or nowhere; any other end is doubtful.
"""

import ast
from types import FrameType
from typing import Any, cast

from . import vocabulary as known
from .paths import ANY, TEXT, Path, blended, inside, is_bare, key_of
from .program import Program, call_of, is_spread, parameter_for, parameters_of, root_name, taker_of
from .syntax import Function, Source, Use, last_name

_DEEPEST_PATH = 5
_MOST_STEPS = 3000


class Flow:
    def __init__(self, frames: list[FrameType]) -> None:
        self.program = Program(frames)
        self.doubtful: list[Use] = []
        self.pending: list[tuple[Source, ast.AST, Path]] = []
        self.seen: set[tuple[ast.AST, Path, bool]] = set()

    def doubt(self, source: Source, node: ast.AST) -> None:
        self.doubtful.append(Use(source.file, getattr(node, "lineno", 1)))

    def reach(self, source: Source, node: ast.AST, path: Path | None) -> None:
        if path is not None and (node, path, False) not in self.seen:
            self.seen.add((node, path, False))
            if len(path) > _DEEPEST_PATH or len(self.seen) > _MOST_STEPS:
                self.doubt(source, node)
            else:
                self.pending.append((source, node, path))

    def run(self) -> list[Use]:
        while self.pending:
            self.pass_up(*self.pending.pop())
        return sorted(set(self.doubtful))

    def pass_up(self, source: Source, node: Any, path: Path) -> None:
        """`node` holds the value. What does the expression or statement around it do with that?"""
        parent = source.parent[node]
        match parent:
            case ast.Expr() | ast.Raise() | ast.Delete():
                pass
            case ast.Assert(msg=message) if node is message:
                pass
            case ast.withitem() if path == (TEXT,):
                pass
            case ast.IfExp(test=test) if node is not test:
                self.reach(source, parent, path)
            case ast.comprehension(iter=items) | ast.For(iter=items) if node is items:
                if path == (TEXT,):
                    self.doubt(source, node)
                self.store(source, parent.target, inside(path))
            case ast.If() | ast.While() | ast.Assert() | ast.IfExp() | ast.comprehension():
                if is_bare(path):
                    self.doubt(source, node)
            case ast.BoolOp(values=operands):
                if is_bare(path) and node is not operands[-1]:
                    self.doubt(source, node)
                self.reach(source, parent, path)
            case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant(value=None)]):
                pass
            case ast.Compare(ops=[ast.In() | ast.NotIn()], left=ast.Constant(value=str())) if (
                not is_bare(path)
            ):
                pass
            case ast.Compare():
                self.reach(source, parent, ())
            case ast.UnaryOp(op=ast.Not()) if not is_bare(path):
                pass
            case ast.BinOp(op=ast.Mod(), left=ast.Constant(value=str())) | ast.JoinedStr():
                self.reach(source, parent, (TEXT,))
            case ast.FormattedValue() | ast.BinOp(op=ast.Mult(), left=ast.Constant(value=str())):
                self.reach(source, parent, (TEXT,))
            case (
                ast.BinOp(op=ast.Mult(), left=left, right=right)
                | ast.AugAssign(op=ast.Mult(), target=left, value=right)
            ) if self.program.may_be_sequence(source, left if node is right else right):
                self.doubt(source, node)
            case ast.BinOp():
                self.reach(source, parent, path if is_bare(path) else (ANY, *path[1:]))
            case ast.UnaryOp() | ast.Await():
                self.reach(source, parent, path)
            case ast.Starred():
                self.reach(source, parent, inside(path))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                fixed = isinstance(parent, ast.Tuple) and ast.Starred not in map(type, items)
                self.reach(source, parent, (items.index(node) if fixed else ANY, *path))
            case ast.Dict(keys=keys, values=items) if node in items:
                key = keys[items.index(node)]
                self.reach(source, parent, path if key is None else (key_of(key), *path))
            case ast.GeneratorExp() if taker_of(source, parent) in known.STOPPING_EARLY and any(
                last_name(inner) in known.READING for inner in ast.walk(node)
            ):
                self.doubt(source, node)
            case ast.ListComp() | ast.GeneratorExp():
                self.reach(source, parent, (ANY, *path))
            case ast.DictComp(value=item) if node is item:
                self.reach(source, parent, (ANY, *path))
            case ast.Subscript(value=container, slice=ast.Slice()) if node is container:
                self.reach(source, parent, path if is_bare(path) else (ANY, *path[1:]))
            case ast.Subscript(value=container) if node is container:
                if source.is_read(parent):
                    self.reach(source, parent, inside(path, key_of(parent.slice)))
            case ast.Attribute():
                self.take_attribute(source, parent, path)
            case ast.keyword():
                self.give_argument(source, source.parent[parent], parent, path)
            case ast.Call(func=function) if node is not function:
                self.give_argument(source, parent, node, path)
            case ast.Assign(targets=targets):
                for target in targets:
                    self.store(source, target, path)
            case ast.AugAssign(target=target) | ast.AnnAssign(target=target):
                self.store(source, target, path)
            case ast.NamedExpr(target=target):
                self.store(source, target, path)
                self.reach(source, parent, path)
            case ast.Return() | ast.Lambda():
                self.give_back(source, node, path)
            case _:
                self.doubt(source, node)

    def take_attribute(self, source: Source, node: ast.Attribute, path: Path) -> None:
        call, name = source.parent[node], node.attr
        if name in known.BLIND or name in known.STORING:
            return
        if name in known.SIZING:
            self.doubt(source, node)
        elif not isinstance(call, ast.Call) or call.func is not node:
            self.reach(source, node, blended(path))
        elif name in known.TEXTUAL:
            self.reach(source, call, (TEXT,))
        elif name == "sort" and _decides_order(call, path):
            self.store(source, node.value, (ANY,))
        elif is_bare(path) or name in ("copy", "values"):
            self.reach(source, call, path if is_bare(path) else (ANY, *path[1:]))
        elif name == "items":
            self.reach(source, call, (ANY, 1, *path[1:]))
        else:
            key = key_of(call.args[0]) if name in ("get", "pop") and call.args else ANY
            self.reach(source, call, inside(path, key))

    def store(self, source: Source, target: ast.AST, path: Path | None) -> None:
        """`target` is assigned to or, where the program only loads it, changed in place."""
        if path is None or (target, path, True) in self.seen:
            return
        self.seen.add((target, path, True))
        match target:
            case _ if len(path) > _DEEPEST_PATH:
                self.doubt(source, target)
            case ast.Name(id=name, ctx=ast.Load()):
                self.change_variable(source, target, path)
            case ast.Name(id=name):
                for load in source.loads_after(target, name):
                    self.reach(source, load, path)
            case ast.Attribute():
                for other, read in self.program.attribute_reads(source, target):
                    self.reach(other, read, path)
            case ast.Subscript():
                self.store(source, target.value, (key_of(target.slice), *path))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                fixed = ast.Starred not in map(type, items)
                for at, item in enumerate(items):
                    self.store(source, item, inside(path, at if fixed else ANY))
            case ast.Starred():
                self.store(source, target.value, (ANY, *path))
            case ast.Call(func=ast.Attribute(attr="setdefault" | "get", value=container)):
                self.store(source, container, (ANY, *path))
            case ast.Call(func=ast.Attribute(attr="items" | "values", value=container)):
                self.store(source, container, path)
            case ast.Call(func=ast.Name(id="enumerate" | "zip"), args=containers):
                for container in containers:
                    if not isinstance(container, ast.Call):
                        self.store(source, container, path)
            case _:
                self.doubt(source, target)

    def change_variable(self, source: Source, variable: ast.Name, path: Path) -> None:
        """Every other name for the same object sees the change."""
        scope = source.scope_of(variable.id, variable)
        for name in source.names(variable.id, scope):
            parent = source.parent[name]
            if isinstance(name.ctx, ast.Load):
                self.reach(source, name, path)
            elif isinstance(parent, ast.Assign):
                for value in _existing_objects(parent.value):
                    self.store(source, value, path)
            elif isinstance(parent, ast.For):
                self.store(source, parent.iter, (ANY, *path))
            elif isinstance(parent, ast.Tuple) and isinstance(source.parent[parent], ast.For):
                self.store(source, cast(ast.For, source.parent[parent]).iter, (ANY, *path))
        if isinstance(scope, Function) and variable.id in parameters_of(scope):
            self.change_argument(source, scope, variable, path)

    def change_argument(
        self, source: Source, function: Function, variable: ast.Name, path: Path
    ) -> None:
        named = isinstance(function, ast.FunctionDef) and self.program.references(source, function)
        calls = [(other, call_of(other, reference)) for other, reference in named or ()]
        # A thread's target, a hook or `forward` gets its arguments where that cannot be seen.
        if not calls or not all(call for _, call in calls):
            self.doubt(source, variable)
        for other, call in calls:
            for argument in (*call.args, *call.keywords) if call else ():
                if call and parameter_for(source, function, call, argument) == variable.id:
                    given = argument.value if isinstance(argument, ast.keyword) else argument
                    if not isinstance(given, (ast.List, ast.Dict, ast.Constant)):
                        self.store(other, given, path)

    def give_back(self, source: Source, node: ast.AST, path: Path) -> None:
        function = source.scope_around(node)
        name = getattr(function, "name", "")
        mentions = [function, *source.mentions.get(name, ())]
        for mention in mentions:
            if mention is not source.tree and taker_of(source, mention) in known.CHOOSING:
                self.doubt(source, mention)
        callers = list(self.program.callers(source, function))
        for frame, sites in callers:
            if not sites:
                self.doubtful.append(Use(frame.f_code.co_filename, frame.f_lineno))
            for other, call in sites:
                if name == "__array__" and isinstance(call, ast.Call):
                    self.give_argument(other, call, call.args[0] if call.args else call, path)
                else:
                    self.reach(other, call, path)
        if callers or name in ("__str__", "__repr__", "__format__"):
            return
        # These are called under other names.
        if not isinstance(function, ast.FunctionDef) or name.startswith(("__", "forward")):
            self.doubt(source, node)
            return
        is_property = any("property" in last_name(d) for d in function.decorator_list)
        for other, reference in self.program.references(source, function):
            if is_property:
                self.reach(other, reference, None if call_of(other, reference) else path)
            elif called := call_of(other, reference):
                self.reach(other, called, path)
            else:
                self.doubt(other, reference)

    def give_argument(self, source: Source, call: ast.AST, given: Any, path: Path) -> None:
        if not isinstance(call, ast.Call):
            return self.doubt(source, given)
        name = last_name(call.func)
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        keyword = given.arg if isinstance(given, ast.keyword) else None
        followed = name not in known.TAKING_SIZES and self.enter(source, call, given, path)
        if receiver and name in known.STORING:
            if name in ("insert", "setdefault") and given is call.args[0]:
                self.doubt(source, given)
            elif name not in ("extend", "update") or keyword:
                self.store(source, receiver, (keyword or ANY, *path))
            elif not is_bare(path) or not followed:
                self.store(source, receiver, (ANY, *path) if is_bare(path) else path)
        elif followed or name in known.BLIND:
            pass
        elif name == "len":
            self.reach(source, call, () if path == (TEXT,) else None)
        elif name in known.TEXTUAL:
            self.reach(source, call, (TEXT,))
        elif name == "sorted" and _decides_order(call, path):
            self.reach(source, call, (ANY,))
        elif name == "dict" and not keyword and path[:2] == (ANY, 0):
            self.doubt(source, given)
        elif name in known.COPYING:
            if name == "dict" and not keyword and path[:2] == (ANY, 1):
                self.reach(source, call, (ANY, *path[2:]))
            self.reach(source, call, (keyword, *path) if keyword else path)
        elif name == "enumerate" or (name == "zip" and given in call.args):
            at = 1 if name == "enumerate" else call.args.index(given)
            self.reach(source, call, (ANY, at, *(inside(path) or ())))
        elif name in known.PURE and (name != "log" or root_name(call.func) in source.imported):
            self.reach(source, call, ())
            for output in (word.value for word in call.keywords if word.arg == "out"):
                self.store(source, output, ())
        elif path == (TEXT,) and name in known.TAKING_TEXT:
            self.reach(source, call, path)
        elif path == (TEXT,) and isinstance(
            source.parent[call], (ast.Expr, ast.withitem, ast.Raise)
        ):
            pass
        elif not known.is_logging(name):
            self.doubt(source, given)
        return None

    def enter(self, source: Source, call: ast.Call, given: ast.AST, path: Path) -> bool:
        """Into each of the user's functions that may be meant. False if there is none."""
        definitions = self.program.definitions(source, call.func)
        for other, found in definitions:
            if isinstance(found, ast.ClassDef):
                found = next((n for n in found.body if getattr(n, "name", "") == "__init__"), found)
            if is_spread(call, given):
                self.doubt(source, given)
            elif isinstance(found, Function):
                name, within = parameter_for(other, found, call, given), path
                rest = found.args.kwarg if isinstance(given, ast.keyword) else found.args.vararg
                if name is None and rest:
                    name, within = rest.arg, (getattr(given, "arg", ANY), *path)
                # A function that cannot take the argument is not the one.
                for load in other.loads_after(found.args, name) if name else ():
                    self.reach(other, load, within)
                if name is None and len(definitions) == 1:
                    return False
            elif field := _field_for(found, call, given):
                self.store(other, ast.Attribute(value=call, attr=field, ctx=ast.Store()), path)
            else:
                self.doubt(source, given)
        return bool(definitions)


def _decides_order(sorting: ast.Call, path: Path) -> bool:
    """Then every field of the item that comes first is unknown, as a beam's length is."""
    has_key = any(word.arg == "key" for word in sorting.keywords)
    return has_key or (len(path) > 1 and path[1] in (0, ANY))


def _existing_objects(value: ast.AST) -> list[ast.AST]:
    """What `value` may be another name for."""
    match value:
        case ast.Name() | ast.Attribute() | ast.Subscript():
            return [value]
        case ast.Call(func=ast.Attribute(attr="setdefault" | "get")):
            return [value]
        case ast.IfExp(body=first, orelse=second) | ast.BoolOp(values=[first, *_, second]):
            return _existing_objects(first) + _existing_objects(second)
    return []


def _field_for(cls: ast.AST, call: ast.Call, given: ast.AST) -> str | None:
    """Of a dataclass or a named tuple."""
    fields = [last_name(n.target) for n in getattr(cls, "body", ()) if isinstance(n, ast.AnnAssign)]
    if isinstance(given, ast.keyword):
        return given.arg if given.arg in fields else None
    return next(
        (f for f, argument in zip(fields, call.args, strict=False) if argument is given), None
    )
