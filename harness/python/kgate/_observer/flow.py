"""Follows a value that was never computed through the program's source, to what it may decide.

The program gets plain numbers, lists and arrays. A subclass could not see `range(n)` or
`math.isnan(x)`, and would change what torch.compile does. So the source is read instead. A value is
harmless only if every way that it can take ends in a log or nowhere; any other end is doubtful.

A `path` says where in an expression's value the unknown one lies: () for the value itself, or the
keys that lead to it, as (1,) in `return step, loss.item()`.
"""

import ast
import sys
from collections.abc import Iterator
from types import FrameType

from . import lines, syntax
from . import vocabulary as known
from .syntax import Function, Source, Use, last_name

Path = tuple[object, ...]
ANY = ...  # some key or index
TEXT = str  # last in a path: text made from the value

_DEEPEST_PATH = 5
_MOST_STEPS = 3000


def _key(node: ast.AST | None) -> object:
    return node.value if isinstance(node, ast.Constant) else ANY


def _is_bare(path: Path) -> bool:
    return path in ((), (TEXT,))


def _inside(path: Path, key: object = ANY) -> Path | None:
    """The path within one item, or None if that item is not the one."""
    if _is_bare(path):
        return path
    return path[1:] if ANY in (key, path[0]) or key == path[0] else None


def _blended(path: Path) -> Path:
    return (TEXT,) if TEXT in path else ()


class _Flow:
    def __init__(self, frames: list[FrameType]) -> None:
        self.frames = [f for f in frames if not f.f_code.co_name.endswith(("comp>", "<genexpr>"))]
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

    def run(self) -> None:
        while self.pending:
            self.pass_up(*self.pending.pop())

    def sources_naming(self, name: str, source: Source) -> Iterator[Source]:
        loaded = (getattr(m, "__dict__", {}).get("__file__") for m in list(sys.modules.values()))
        files = {f.f_code.co_filename for f in self.frames}
        files |= {file for file in loaded if isinstance(file, str) and file.endswith(".py")}
        yield source
        # A library's names say nothing about the user's.
        for file in sorted(files - {source.file}) if lines.owner(source.file) == lines.USER else ():
            if lines.owner(file) == lines.USER and name in syntax.text_of(file):
                yield from filter(None, [syntax.source_of(file)])

    def pass_up(self, source: Source, node: ast.AST, path: Path) -> None:
        """`node` holds the value. What does the expression or statement around it do with that?"""
        parent = source.parent[node]
        match parent:
            case ast.Expr() | ast.Raise() | ast.Delete():
                pass
            case ast.Assert(msg=message) if node is message:
                pass
            case ast.IfExp(test=test) if node is not test:
                self.reach(source, parent, path)
            case ast.comprehension(iter=items) | ast.For(iter=items) if node is items:
                if path == (TEXT,):
                    self.doubt(source, node)
                self.store(source, parent.target, _inside(path))
            case ast.If() | ast.While() | ast.Assert() | ast.IfExp() | ast.comprehension():
                if _is_bare(path):
                    self.doubt(source, node)
            case ast.BoolOp(values=operands):
                if _is_bare(path) and node is not operands[-1]:
                    self.doubt(source, node)
                self.reach(source, parent, path)
            case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant(value=None)]):
                pass
            case ast.Compare(ops=[ast.In() | ast.NotIn()], left=ast.Constant(value=str())) if (
                not _is_bare(path)
            ):
                pass
            case ast.Compare():
                self.reach(source, parent, ())
            case ast.UnaryOp(op=ast.Not()) if not _is_bare(path):
                pass
            case ast.BinOp(op=ast.Mod(), left=ast.Constant(value=str())) | ast.JoinedStr():
                self.reach(source, parent, (TEXT,))
            case ast.FormattedValue():
                self.reach(source, parent, (TEXT,))
            case ast.BinOp(op=ast.Mult(), left=ast.List() | ast.Tuple()) if node is parent.right:
                self.doubt(source, node)
            case ast.BinOp(op=ast.Mult(), right=ast.List() | ast.Tuple()) if node is parent.left:
                self.doubt(source, node)
            case ast.BinOp():
                self.reach(source, parent, path if _is_bare(path) else (ANY, *path[1:]))
            case ast.UnaryOp() | ast.Await():
                self.reach(source, parent, path)
            case ast.Starred():
                self.reach(source, parent, _inside(path))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                fixed = isinstance(parent, ast.Tuple) and ast.Starred not in map(type, items)
                self.reach(source, parent, (items.index(node) if fixed else ANY, *path))
            case ast.Dict(keys=keys, values=items) if node in items:
                key = keys[items.index(node)]
                self.reach(source, parent, path if key is None else (_key(key), *path))
            case ast.ListComp() | ast.GeneratorExp():
                self.reach(source, parent, (ANY, *path))
            case ast.DictComp(value=item) if node is item:
                self.reach(source, parent, (ANY, *path))
            case ast.Subscript(value=container, slice=ast.Slice()) if node is container:
                self.reach(source, parent, path if _is_bare(path) else (ANY, *path[1:]))
            case ast.Subscript(value=container) if node is container:
                if isinstance(parent.ctx, ast.Load) or self.is_updated(source, parent):
                    self.reach(source, parent, _inside(path, _key(parent.slice)))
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

    @staticmethod
    def is_updated(source: Source, node: ast.AST) -> bool:
        return isinstance(source.parent[node], ast.AugAssign)

    def take_attribute(self, source: Source, node: ast.Attribute, path: Path) -> None:
        call, name = source.parent[node], node.attr
        if name in known.BLIND or name in known.STORING:
            return
        if name in known.SIZING:
            self.doubt(source, node)
        elif not isinstance(call, ast.Call) or call.func is not node:
            self.reach(source, node, _blended(path))
        elif name in known.TEXTUAL:
            self.reach(source, call, (TEXT,))
        elif _is_bare(path) or name in ("copy", "values"):
            self.reach(source, call, path if _is_bare(path) else (ANY, *path[1:]))
        elif name == "items":
            self.reach(source, call, (ANY, 1, *path[1:]))
        else:
            key = _key(call.args[0]) if name in ("get", "pop") and call.args else ANY
            self.reach(source, call, _inside(path, key))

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
            case ast.Attribute(attr=name):
                for other, mention in self.mentions(name, source):
                    if isinstance(mention.ctx, ast.Load) or self.is_updated(other, mention):
                        if isinstance(mention, ast.Attribute):
                            self.reach(other, mention, path)
            case ast.Subscript():
                self.store(source, target.value, (_key(target.slice), *path))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                fixed = ast.Starred not in map(type, items)
                for at, item in enumerate(items):
                    self.store(source, item, _inside(path, at if fixed else ANY))
            case ast.Starred():
                self.store(source, target.value, (ANY, *path))
            case ast.Call(func=ast.Attribute(attr="setdefault" | "get", value=container)):
                self.store(source, container, (ANY, *path))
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
                if isinstance(parent.value, (ast.Name, ast.Attribute, ast.Subscript)):
                    self.store(source, parent.value, path)
            elif isinstance(parent, ast.For):
                self.store(source, parent.iter, (ANY, *path))
        if isinstance(scope, ast.FunctionDef):
            for other, call in self.calls_of(source, scope):
                for argument in (*call.args, *call.keywords):
                    if _parameter_for(source, scope, call, argument) == variable.id:
                        given = argument.value if isinstance(argument, ast.keyword) else argument
                        if not isinstance(given, (ast.List, ast.Dict, ast.Constant)):
                            self.store(other, given, path)

    def mentions(self, name: str, source: Source) -> list[tuple[Source, ast.Name | ast.Attribute]]:
        return [(s, n) for s in self.sources_naming(name, source) for n in s.mentions.get(name, ())]

    def references(
        self, source: Source, function: ast.FunctionDef
    ) -> list[tuple[Source, ast.expr]]:
        """A variable of the same name is none."""
        is_method = isinstance(source.parent[function], ast.ClassDef)
        return [
            (other, node)
            for other, node in self.mentions(function.name, source)
            if isinstance(node, ast.Attribute)
            or (not is_method and other.scope_of(node.id, node) is other.tree)
        ]

    def calls_of(self, source: Source, function: ast.FunctionDef) -> list[tuple[Source, ast.Call]]:
        found = ((s, n, s.parent[n]) for s, n in self.references(source, function))
        return [(s, call) for s, n, call in found if isinstance(call, ast.Call) and call.func is n]

    def give_back(self, source: Source, node: ast.AST, path: Path) -> None:
        function = source.scope_around(node)
        if callers := self.callers_on_stack(source, function):
            for other, call in callers:
                if getattr(function, "name", "") == "__array__" and isinstance(call, ast.Call):
                    self.give_argument(other, call, call.args[0] if call.args else call, path)
                else:
                    self.reach(other, call, path)
        elif not isinstance(function, ast.FunctionDef) or function.name == "forward":
            self.doubt(source, node)
        elif function.name.startswith("__"):
            if function.name not in ("__str__", "__repr__", "__format__"):
                self.doubt(source, node)
        else:
            is_property = any("property" in last_name(d) for d in function.decorator_list)
            for other, mention in self.references(source, function):
                call = other.parent[mention]
                if is_property:
                    self.reach(other, mention, path)
                elif isinstance(call, ast.Call) and call.func is mention:
                    self.reach(other, call, path)
                else:
                    self.doubt(other, mention)

    def callers_on_stack(self, source: Source, function: ast.AST) -> list[tuple[Source, ast.AST]]:
        found: list[tuple[Source, ast.AST]] = []
        for frame, caller in zip(self.frames, self.frames[1:], strict=False):
            if frame.f_code.co_filename == source.file and any(
                source.scope_around(node) is function for node in source.running(frame)
            ):
                other = syntax.source_of(caller.f_code.co_filename)
                if other is None or not (running := other.running(caller)):
                    self.doubtful.append(Use(caller.f_code.co_filename, caller.f_lineno))
                    continue
                # Without columns, the calls by this function's name are the likeliest.
                calls = [node for node in running if isinstance(node, ast.Call)]
                named = [call for call in calls if last_name(call.func) == frame.f_code.co_name]
                found += [(other, node) for node in named or calls or running]
        return found

    def give_argument(self, source: Source, call: ast.AST, given: ast.AST, path: Path) -> None:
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
            elif not _is_bare(path) or not followed:
                self.store(source, receiver, (ANY, *path) if _is_bare(path) else path)
        elif followed or name in known.BLIND:
            pass
        elif name == "len":
            self.reach(source, call, () if path == (TEXT,) else None)
        elif name in known.TEXTUAL:
            self.reach(source, call, (TEXT,))
        elif name in known.COPYING:
            self.reach(source, call, (keyword, *path) if keyword else path)
        elif name == "enumerate" or (name == "zip" and given in call.args):
            at = 1 if name == "enumerate" else call.args.index(given)
            self.reach(source, call, (ANY, at, *(_inside(path) or ())))
        elif name in known.PURE and (name != "log" or _root(call.func) in source.imported):
            self.reach(source, call, ())
        elif not known.is_logging(name):
            self.doubt(source, given)
        return None

    def enter(self, source: Source, call: ast.Call, given: ast.AST, path: Path) -> bool:
        """Into each of the program's functions that has the name. False if there is none."""
        module = sys.modules.get(source.imported.get(_root(call.func), ""))
        if module and lines.owner(vars(module).get("__file__") or "<built-in>") != lines.USER:
            return False
        name, followed = last_name(call.func), False
        for other in self.sources_naming(name, source) if name else ():
            for definition in other.definitions.get(name, ()):
                if isinstance(definition, ast.ClassDef):
                    methods = (n for n in definition.body if getattr(n, "name", "") == "__init__")
                    definition = next(methods, definition)
                followed = True
                if not isinstance(definition, Function):
                    self.set_field(other, definition, call, given, path)
                    continue
                parameter = _parameter_for(other, definition, call, given)
                rest = (
                    definition.args.kwarg
                    if isinstance(given, ast.keyword)
                    else definition.args.vararg
                )
                if parameter is None and (rest is None or _is_spread(call, given)):
                    self.doubt(source, given)
                    continue
                boxed = path if parameter else (getattr(given, "arg", ANY), *path)
                for load in other.loads_after(definition.args, parameter or rest.arg):  # type: ignore[union-attr]
                    self.reach(other, load, boxed)
        return followed

    def set_field(
        self, source: Source, cls: ast.AST, call: ast.Call, given: ast.AST, path: Path
    ) -> None:
        """Of a dataclass or a named tuple."""
        fields = [
            last_name(n.target) for n in getattr(cls, "body", ()) if isinstance(n, ast.AnnAssign)
        ]
        at = call.args.index(given) if given in call.args else len(fields)
        field = getattr(given, "arg", None) or "".join(fields[at : at + 1])
        if field not in fields or _is_spread(call, given):
            self.doubt(source, cls)
        else:
            self.store(source, ast.Attribute(value=call, attr=field, ctx=ast.Store()), path)


def _root(node: ast.AST) -> str:
    """`a` of `a.b.c`."""
    return _root(node.value) if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _is_spread(call: ast.Call, given: ast.AST) -> bool:
    return (
        given.arg is None if isinstance(given, ast.keyword) else ast.Starred in map(type, call.args)
    )


def _parameter_for(
    source: Source, function: Function, call: ast.Call, given: ast.AST
) -> str | None:
    names = syntax.parameters(function)
    if isinstance(given, ast.keyword):
        return given.arg if given.arg in names + [a.arg for a in function.args.kwonlyargs] else None
    if _is_spread(call, given) or given not in call.args:
        return None
    is_static = "staticmethod" in map(last_name, getattr(function, "decorator_list", ()))
    at = call.args.index(given) + (
        isinstance(source.parent[function], ast.ClassDef) and not is_static
    )
    return names[at] if at < len(names) else None


def _is_inside_logger(frames: list[FrameType]) -> bool:
    """The user handed a tensor to a library's function with a name like `add_scalar`."""
    for callee, frame in zip(frames, frames[1:], strict=False):
        if lines.owner(callee.f_code.co_filename) == lines.USER:
            break
        if lines.owner(frame.f_code.co_filename) == lines.USER:
            source = syntax.source_of(frame.f_code.co_filename)
            calls = [n for n in source.running(frame) if isinstance(n, ast.Call)] if source else []
            return any(known.is_logging(last_name(call.func)) for call in calls)
    return False


def doubtful_uses(frames: list[FrameType]) -> list[Use]:
    """`frames` is the stack at a read, innermost first."""
    if _is_inside_logger(frames):
        return []
    here = frames[0]
    flow, source = _Flow(frames), syntax.source_of(here.f_code.co_filename)
    running = source.running(here) if source else []
    reading = [n for n in running if isinstance(n, ast.Call) and last_name(n.func) in known.READING]
    formatting = any(
        isinstance(getattr(getattr(n, "left", None), "value", None), str) for n in running
    )
    # Anything else that takes a tensor's value uses it, as `if x:` and `items[x]` do.
    if source is None or not (reading or formatting):
        return [Use(here.f_code.co_filename, here.f_lineno)]
    for node in reading:
        flow.reach(source, node, ())
    flow.run()
    return sorted(set(flow.doubtful))
