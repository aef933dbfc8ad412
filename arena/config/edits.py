"""Where a run's config.yaml differs from the settings that its record holds."""

from collections.abc import Iterator

import yaml

from arena.config.layers import Config
from arena.formats.documents import parse
from arena.formats.text import read_text
from arena.record.folder import RunFolder

# These name a run or say how it is to go on, and no stored match rests on them. Users may edit them by hand.
_EDITABLE = ("title", "summary", "matches", "precision", "budget", "concurrency", "min_usable", "out")


def edited_keys(folder: RunFolder, recorded: Config) -> list[str]:
    """The dotted keys that were changed, added or removed. Raises InputError if the file can't be read."""
    if not folder.config.exists():
        return []
    # Both go through the same reader, which takes a text such as 1e3 for a number.
    written = parse(yaml.safe_dump(recorded, allow_unicode=True), folder.record)
    shown = parse(read_text(folder.config), folder.config)
    return [*_differing(written, shown if isinstance(shown, dict) else {})]


def is_editable(key: str) -> bool:
    return key.partition(".")[0] in _EDITABLE


def _differing(old: Config, new: Config, prefix: str = "") -> Iterator[str]:
    for key in old | new:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from _differing(old[key], new[key], f"{prefix}{key}.")
        elif key not in old or key not in new or old[key] != new[key]:
            yield prefix + key
