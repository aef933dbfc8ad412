"""A user's classes and functions: where they are, and whether they have changed."""

import ast
import dis
import inspect
import re
import sys
from pathlib import Path
from typing import Any

from arena.games.luck import address

CLOSURE = "closure."  # Goes before such a variable's name in a player's identity.


def is_python(text: str) -> bool:
    """Whether a text has the form of `file.py:name` or `package.module:name`."""
    return bool(re.fullmatch(r"(.+\.py|[A-Za-z_][\w.]*):[A-Za-z_][\w.<>]*", text))


def text_digest(text: str) -> str:
    """What the record keeps in place of a text that an object holds, since that could be a credential."""
    return f"a text with the digest {address(text):016x}"


def own_name(thing: object) -> str:
    """The name of a class or function, or else that of the object's class."""
    return str(getattr(thing, "__name__", type(thing).__name__))


def reference(thing: Any) -> str:
    """How another process can find a class or function, if it lives in a file."""
    file = getattr(sys.modules.get(thing.__module__), "__file__", None)
    importable = "." in thing.__module__ or not file
    return f"{thing.__module__ if importable else Path(str(file)).resolve()}:{thing.__qualname__}"


def code_digest(thing: Any) -> str | None:
    """A digest of a class or function, and of whatever it uses from its own file.

    It is None for the arena's own code, and where the source is out of reach.
    """
    if thing.__module__.startswith("arena."):
        return None
    try:
        source = inspect.getsource(thing)
        statements = ast.parse("".join(inspect.findsource(thing)[0])).body
    except (OSError, TypeError, SyntaxError):
        return None
    code = getattr(thing, "__code__", None)
    wanted = {thing.__qualname__} if thing.__qualname__.isidentifier() else set(code.co_names if code else ())
    used: set[int] = set()
    while added := {index for index, node in enumerate(statements) if index not in used and _defines(node) & wanted}:
        used |= added
        wanted |= {node.id for index in added for node in ast.walk(statements[index]) if isinstance(node, ast.Name)}
    parts = [ast.unparse(statements[index]) for index in sorted(used)]
    if not (parts and thing.__qualname__.isidentifier()):  # Such as a lambda, which is no statement of its file.
        parts.append(source)
    return f"{address(*parts):016x}"


def closure_values(function: Any) -> dict[str, object]:
    """What a function was made with: the variables of its closure that it doesn't assign, by name."""
    if not inspect.isfunction(function) or not function.__closure__:
        return {}
    assigned = {step.argval for step in dis.get_instructions(function) if step.opname == "STORE_DEREF"}
    return {name: value for name, value in inspect.getclosurevars(function).nonlocals.items() if name not in assigned}


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    return set()
