"""A version for a built-in agent, which changes whenever its code or data does."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


@cache
def code_version(*parts: str) -> str:
    """A hash of these files and folders of the package. Comments, docstrings and layout do not count."""
    digest = hashlib.sha256()
    for part in parts:
        root = _PACKAGE / part
        for file in sorted([*root.rglob("*.py"), *root.rglob("*.json")]) if root.is_dir() else [root]:
            content = file.read_bytes()
            meaning = list(_syntax(ast.parse(content))) if file.suffix == ".py" else json.loads(content)
            digest.update(json.dumps(meaning).encode())
    return digest.hexdigest()[:12]


def _syntax(node: object) -> Iterator[str]:
    """Unlike `ast.dump`, it is the same on each Python: it leaves out the empty fields that they add."""
    match node:
        case ast.Expr(ast.Constant(str())) | ast.Import() | ast.ImportFrom():
            return
        case ast.Constant(value):
            yield repr(value)
        case ast.AST():
            yield type(node).__name__
            for name, child in ast.iter_fields(node):
                if words := list(_syntax(child)):
                    yield from (name, *words, ")")
        case list():
            for child in node:
                yield from _syntax(child)
        case str() | int():
            yield str(node)
