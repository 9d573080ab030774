"""Who calls whom, and who reads which attribute, in the user's loaded files.

Python has no types to go by, so an object's methods and attributes are matched by name. That finds
too much rather than too little.
"""

import ast
import itertools
import sys
from collections.abc import Iterator
from types import FrameType

from . import lines, syntax
from .syntax import Function, Source, last_name

Site = tuple[Source, ast.expr]


def root_name(node: ast.AST) -> str:
    """`a` of `a.b.c`."""
    return root_name(node.value) if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def call_of(source: Source, function: ast.AST) -> ast.Call | None:
    call = source.parent[function]
    return call if isinstance(call, ast.Call) and call.func is function else None


def taker_of(source: Source, argument: ast.AST) -> str:
    """The name of the function that is given `argument`, if there is one."""
    parent = source.parent[argument]
    call = source.parent[parent] if isinstance(parent, ast.keyword) else parent
    return last_name(call.func) if isinstance(call, ast.Call) and call.func is not argument else ""


def is_spread(call: ast.Call, given: ast.AST) -> bool:
    if isinstance(given, ast.keyword):
        return given.arg is None
    return ast.Starred in map(type, call.args)


def parameters_of(function: Function) -> list[str]:
    """Without `*args` and `**kwargs`, which are the function's own."""
    arguments = function.args
    return [a.arg for a in arguments.posonlyargs + arguments.args + arguments.kwonlyargs]


def parameter_for(source: Source, function: Function, call: ast.Call, given: ast.AST) -> str | None:
    names = [a.arg for a in function.args.posonlyargs + function.args.args]
    if isinstance(given, ast.keyword):
        return given.arg if given.arg in parameters_of(function) else None
    if is_spread(call, given) or given not in call.args:
        return None
    is_static = "staticmethod" in map(last_name, getattr(function, "decorator_list", ()))
    takes_self = isinstance(source.parent[function], ast.ClassDef) and not is_static
    return "".join(names[call.args.index(given) + takes_self :][:1]) or None


def _is_of_a_library(source: Source, node: ast.AST) -> bool:
    module = sys.modules.get(source.imported.get(root_name(node), ""))
    file = vars(module).get("__file__") if module else None
    return module is not None and lines.owner(file or "<built-in>") != lines.USER


def _class_of_self(source: Source, node: ast.AST) -> ast.ClassDef | None:
    if not isinstance(node, ast.Attribute) or getattr(node.value, "id", "") != "self":
        return None
    return next((n for n in source.around(node) if isinstance(n, ast.ClassDef)), None)


class Program:
    def __init__(self, frames: list[FrameType]) -> None:
        self.frames = [f for f in frames if not f.f_code.co_name.endswith(("comp>", "<genexpr>"))]
        loaded = (getattr(m, "__dict__", {}).get("__file__") for m in list(sys.modules.values()))
        files = {frame.f_code.co_filename for frame in frames}
        files |= {file for file in loaded if isinstance(file, str) and file.endswith(".py")}
        self._files = sorted(file for file in files if lines.owner(file) == lines.USER)

    def _sources_naming(self, name: str, source: Source) -> Iterator[Source]:
        yield source
        # A library's names say nothing about the user's.
        for file in self._files if name and lines.owner(source.file) == lines.USER else ():
            if file != source.file and name in syntax.text_of(file):
                yield from filter(None, [syntax.source_of(file)])

    def _lineage(self, source: Source, cls: ast.ClassDef) -> set[str]:
        names, pending = {cls.name}, [(source, cls)]
        for home, heir in pending:
            for base in set(map(last_name, heir.bases)) - names:
                names.add(base)
                for other in self._sources_naming(base, home):
                    found = other.definitions.get(base, ())
                    pending += [(other, n) for n in found if isinstance(n, ast.ClassDef)]
        return names

    def _mentions(self, name: str, source: Source, cls: ast.AST | None) -> Iterator[Site]:
        """Leaves out `self.name` in classes that have nothing to do with `cls`."""
        for other in self._sources_naming(name, source):
            for node in other.mentions.get(name, ()):
                holder = _class_of_self(other, node)
                if not _is_of_a_library(other, node) and (
                    holder is None
                    or not isinstance(cls, ast.ClassDef)
                    or cls.name in self._lineage(other, holder)
                    or holder.name in self._lineage(source, cls)
                ):
                    yield other, node

    def attribute_reads(self, source: Source, stored: ast.Attribute) -> Iterator[Site]:
        for other, node in self._mentions(stored.attr, source, _class_of_self(source, stored)):
            if isinstance(node, ast.Attribute) and other.is_read(node) and not call_of(other, node):
                yield other, node
        for other in self._sources_naming(stored.attr, source):
            yield from ((other, call) for call in other.getattrs.get(stored.attr, ()))

    def may_be_sequence(self, source: Source, node: ast.AST) -> bool:
        """By how it is written, what its name is given anywhere, or what that name now holds."""
        name = last_name(node)
        given = [source.parent[n] for n in source.mentions.get(name, ())]
        values = [n.value for n in given if isinstance(n, (ast.Assign, ast.AnnAssign))]
        held = [scope.get(name) for f in self.frames[:1] for scope in (f.f_locals, f.f_globals)]
        return any(isinstance(value, (list, tuple)) for value in held) or any(
            isinstance(value, (ast.List, ast.Tuple, ast.ListComp))
            or last_name(getattr(value, "func", node)) in ("list", "tuple")
            for value in (node, *values)
        )

    def references(self, source: Source, function: ast.FunctionDef) -> Iterator[Site]:
        """A variable of the same name is none."""
        holder = source.parent[function]
        for other, node in self._mentions(function.name, source, holder):
            if isinstance(node, ast.Attribute):
                yield other, node
            elif not isinstance(holder, ast.ClassDef):
                is_visible = other is source or function.name in other.imported
                if is_visible and other.scope_of(function.name, node) is other.tree:
                    yield other, node

    def definitions(self, source: Source, called: ast.expr) -> list[tuple[Source, ast.AST]]:
        """The user's functions and classes that a call may reach."""
        name = last_name(called)
        if _is_of_a_library(source, called):
            return []
        found = [
            (other, node)
            for other in self._sources_naming(name, source)
            for node in other.definitions.get(name, ())
        ]
        if isinstance(called, ast.Attribute) and root_name(called) not in source.imported:
            return [(s, n) for s, n in found if isinstance(s.parent[n], ast.ClassDef)]
        if isinstance(called, ast.Name):
            found = [(s, n) for s, n in found if not isinstance(s.parent[n], ast.ClassDef)]
            return [(s, n) for s, n in found if s is source or name in source.imported]
        return found

    def callers(self, source: Source, function: ast.AST) -> Iterator[tuple[FrameType, list[Site]]]:
        """The frames that wait for a function, each with the expression that it is at."""
        for frame, caller in itertools.pairwise(self.frames):
            here = source.running(frame) if frame.f_code.co_filename == source.file else []
            if any(source.scope_around(node) is function for node in here):
                other = syntax.source_of(caller.f_code.co_filename)
                running = other.running(caller) if other else []
                # Without columns, the calls by this function's name are the likeliest.
                calls = [node for node in running if isinstance(node, ast.Call)]
                named = [call for call in calls if last_name(call.func) == frame.f_code.co_name]
                yield caller, [(other, node) for node in named or calls or running if other]
