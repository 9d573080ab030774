"""The program's source, indexed by who uses each name."""

import ast
import dis
import functools
import itertools
import linecache
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


class Use(NamedTuple):
    file: str
    number: int


@functools.cache
def text_of(file: str) -> str:
    if file == "<string>" and sys.argv[:1] == ["-c"]:
        return sys.orig_argv[-len(sys.argv)]
    return "".join(linecache.getlines(file))


def text_of_line(file: str, number: int) -> str:
    return "".join(text_of(file).split("\n")[number - 1 : number]).strip()


def last_name(node: ast.AST) -> str:
    """`c` of `a.b.c`."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _start(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


class Source:
    """One file. A scope is a function or the module; comprehensions belong to theirs."""

    def __init__(self, file: str, tree: ast.Module) -> None:
        self.file, self.tree = file, tree
        self.parent = {c: node for node in ast.walk(tree) for c in ast.iter_child_nodes(node)}
        self.mentions: dict[str, list[ast.Name | ast.Attribute]] = defaultdict(list)
        self.definitions: dict[str, list[ast.AST]] = defaultdict(list)
        self.imported: dict[str, str] = {}
        self.getattrs: dict[object, list[ast.Call]] = defaultdict(list)
        self._bound: dict[ast.AST, set[str]] = defaultdict(set)
        shared = []
        for node in self.parent:
            if isinstance(node, (ast.Name, ast.Attribute)):
                self.mentions[last_name(node)].append(node)
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self._bound[self.scope_around(node)].add(node.id)
            elif isinstance(node, ast.arg):
                self._bound[self.scope_around(node)].add(node.arg)
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                self.definitions[node.name].append(node)
            elif isinstance(node, (ast.Global, ast.Nonlocal)):
                shared.append(node)
            elif isinstance(node, ast.Call) and last_name(node.func) == "getattr" and node.args[1:]:
                self.getattrs[getattr(node.args[1], "value", None)].append(node)
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                for alias in node.names:
                    module = getattr(node, "module", None) or alias.name
                    self.imported[alias.asname or alias.name.partition(".")[0]] = module
        for node in shared:
            self._bound[self.scope_around(node)] -= set(node.names)

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def scope_around(self, node: ast.AST) -> ast.AST:
        return next((n for n in self.around(node) if isinstance(n, Function)), self.tree)

    def scope_of(self, name: str, node: ast.AST) -> ast.AST:
        """The scope that `name` belongs to at `node`."""
        return next((n for n in self.around(node) if name in self._bound.get(n, ())), self.tree)

    def names(self, name: str, scope: ast.AST) -> list[ast.Name]:
        found = (node for node in self.mentions.get(name, ()) if isinstance(node, ast.Name))
        return [node for node in found if self.scope_of(name, node) is scope]

    def loads_after(self, store: ast.AST, name: str) -> list[ast.Name]:
        """The uses of a variable that can see what `store` puts in it."""
        names = self.names(name, self.scope_of(name, store))
        loads = [n for n in names if self.is_read(n)]
        clause = next((n for n in self.around(store) if isinstance(n, ast.comprehension)), None)
        if clause and clause.target in (store, *self.around(store)):
            return [n for n in loads if self.parent[clause] in self.around(n)]
        resets = [
            statement
            for n in names
            if isinstance(n.ctx, ast.Store) and isinstance(statement := self.parent[n], ast.Assign)
        ]
        return [load for load in loads if self._reaches(store, load, resets)]

    def is_read(self, node: ast.Name | ast.Attribute | ast.Subscript) -> bool:
        return isinstance(node.ctx, ast.Load) or isinstance(self.parent[node], ast.AugAssign)

    def _reaches(self, store: ast.AST, load: ast.Name, resets: list[ast.Assign]) -> bool:
        scope = self.scope_around(load)
        if self.scope_around(store) is not scope or self.scope_of(load.id, load) is not scope:
            return True
        outer = list(self.around(load))
        loops = [n for n in outer if isinstance(n, _LOOPS + COMPREHENSIONS)]
        if _end(load) < _start(store) and not set(loops) & set(self.around(store)):
            return False
        # An assignment that always runs before the load hides whatever is not between the two.
        for reset, (inner, block) in itertools.product(resets, itertools.pairwise(outer)):
            body: list[ast.AST] = getattr(block, "body", [])
            if isinstance(body, list) and reset in body and inner in body:
                hides = not _start(reset) <= _start(store) <= _end(inner)
                if hides and _start(reset) < _start(inner):
                    return False
        return True

    def running(self, frame: FrameType) -> list[ast.expr]:
        """The expression that a frame is at. Python 3.10 knows no columns: all on the line."""
        if not hasattr(frame.f_code, "co_positions"):
            return self.on_line(frame.f_lineno)
        positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
        _, line, _, column = next(positions)
        ending = [n for n in self.on_line(line or 0) if _end(n) == (line, column)]
        calls = [n for n in ending if isinstance(n, ast.Call)]
        return list(calls[-1:] if _is_at_call(frame) else [n for n in ending if n not in calls])

    def on_line(self, line: int) -> list[ast.expr]:
        found = (node for node in self.parent if isinstance(node, ast.expr))
        return [node for node in found if _start(node)[0] <= line <= _end(node)[0]]


def _is_at_call(frame: FrameType) -> bool:
    reached = [i for i in dis.get_instructions(frame.f_code) if i.offset <= frame.f_lasti]
    return "CALL" in reached[-1].opname


@functools.cache
def source_of(file: str) -> Source | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Source(file, ast.parse(text_of(file))) if text_of(file) else None
    except (SyntaxError, ValueError, RecursionError):
        return None
