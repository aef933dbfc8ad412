"""A user's classes and functions: where they are, and whether they have changed."""

import ast
import inspect
import re
import sys
from pathlib import Path
from typing import Any

from arena.games.luck import address


def is_python(text: str) -> bool:
    """Whether a text has the form of `file.py:name` or `package.module:name`."""
    return bool(re.fullmatch(r"(.+\.py|[A-Za-z_][\w.]*):[A-Za-z_][\w.<>]*", text))


def text_digest(text: str) -> str:
    """Stands in the record for a text that an object holds, which could be a credential."""
    return f"a text with the digest {address(text):016x}"


def own_name(thing: Any) -> str:
    return str(getattr(thing, "__name__", type(thing).__name__))


def reference(thing: Any) -> str:
    """How another process can find a class or function, if it lives in a file."""
    file = getattr(sys.modules.get(thing.__module__), "__file__", None)
    importable = "." in thing.__module__ or not file
    return f"{thing.__module__ if importable else Path(str(file)).resolve()}:{thing.__qualname__}"


def code_digest(thing: Any) -> str | None:
    """Changes when a class or function does, or whatever it uses from its own file.

    None for ours, and where the source is out of reach.
    """
    if thing.__module__.startswith("arena."):
        return None
    try:
        own = inspect.getsource(thing)
        statements = ast.parse("".join(inspect.findsource(thing)[0])).body
    except (OSError, TypeError, SyntaxError):
        return None
    code = getattr(thing, "__code__", None)
    wanted = {thing.__qualname__} if thing.__qualname__.isidentifier() else set(code.co_names if code else ())
    used: set[int] = set()
    while more := {at for at, each in enumerate(statements) if at not in used and _defines(each) & wanted}:
        used |= more
        wanted |= {node.id for at in more for node in ast.walk(statements[at]) if isinstance(node, ast.Name)}
    parts = [ast.unparse(statements[at]) for at in sorted(used)]
    return f"{address(*parts, *([] if thing.__qualname__.isidentifier() and parts else [own])):016x}"


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    return set()
