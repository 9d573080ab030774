"""A path says where in an expression's value the unknown one lies: () for the value itself, or the
keys that lead to it, as (1,) in `return step, loss.item()`.
"""

import ast

Path = tuple[object, ...]
ANY = ...  # some key or index
TEXT = str  # last in a path: text made from the value


def key_of(node: ast.AST | None) -> object:
    return node.value if isinstance(node, ast.Constant) else ANY


def is_bare(path: Path) -> bool:
    return path in ((), (TEXT,))


def inside(path: Path, key: object = ANY) -> Path | None:
    """The path within one item, or None if that item is not the one."""
    if is_bare(path):
        return path
    return path[1:] if ANY in (key, path[0]) or key == path[0] else None


def blended(path: Path) -> Path:
    return (TEXT,) if TEXT in path else ()
