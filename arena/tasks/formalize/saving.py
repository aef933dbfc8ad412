"""Save the file of a game that a model wrote."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.record.outputs import check_replaceable, saving
from arena.tasks.formalize.drafts import file_text


def destination(to: str | os.PathLike[str], source: object, force: bool) -> Path:
    """The path `to`, checked before any call is paid for. `source` is the file of the description, if there is one."""
    path = Path(to).expanduser()
    if not source:
        raise InputError("to saves the game of one description, and none is given; name its file")
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise InputError(f"can't tell the format of {to}; end its name with .yaml or .json")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(
            f"can't write to {to}, which is a folder or in a missing one; name a file in a folder that exists"
        )
    if path.resolve() == Path(str(source)).expanduser().resolve():
        raise InputError(f"{to} is the description, which the game would replace; name another file")
    check_replaceable(path, force)
    return path


def save(values: Mapping[str, Any], players: Sequence[str], path: Path, force: bool) -> None:
    """Write a game file in the format that its name says. `force` replaces a file that arena didn't write."""
    with saving(path, force) as partial:
        partial.write_text(file_text(values, players, as_json=path.suffix.lower() == ".json"), encoding="utf-8")
