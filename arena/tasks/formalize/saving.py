"""Where a game's file goes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.record.outputs import check_replaceable, saving
from arena.tasks.formalize.drafts import file_text


def destination(to: str | os.PathLike[str], source: Any, force: bool) -> Path:
    """Checked before any call is paid for."""
    path = Path(to).expanduser()
    if not source:
        raise InputError("to writes the game of one description; name its file")
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise InputError(f"can't tell the format of {to}; end its name with .yaml or .json")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"can't write to {to}; name a file in a folder that exists")
    if path.resolve() == Path(str(source)).expanduser().resolve():
        raise InputError(f"{to} is the description, which the game would replace; name another file")
    check_replaceable(path, force)
    return path


def save(found: Mapping[str, Any], path: Path, force: bool) -> None:
    with saving(path, force) as partial:
        text = file_text(found["game"], found["players"], path.suffix.lower() == ".json")
        partial.write_text(text, encoding="utf-8")
