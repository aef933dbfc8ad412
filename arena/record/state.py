"""What this user has made, noted in their own state folder. Nothing in a run's folder can vouch for it."""

import contextlib
import json
from pathlib import Path
from typing import Any, Literal

import platformdirs

Topic = Literal["settings", "files", "code"]


def _path(topic: Topic, digest: str) -> Path:
    return platformdirs.user_state_path("nash-arena", appauthor=False) / topic / digest


def remember(topic: Topic, digest: str, note: object = True) -> None:
    """Make a note under a digest. If that fails the work goes on, and will ask for --trust or --force later."""
    with contextlib.suppress(OSError):
        path = _path(topic, digest)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(note), encoding="utf-8")


def recall(topic: Topic, digest: str) -> Any:
    """The note that was made under a digest, or None."""
    try:
        return json.loads(_path(topic, digest).read_bytes())
    except (OSError, ValueError):
        return None
