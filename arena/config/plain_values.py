"""The values in Hydra's syntax that are too plain to need its parser, which is slow to import."""

import re
from typing import Any

_ITEM = re.compile(
    r"(?P<integer>0|-?[1-9][0-9]{0,17})|(?P<decimal>(0|[1-9][0-9]*)\.[0-9]+)|[A-Za-z][\w./:+@-]*", re.ASCII
)
_WORDS = {"true": True, "false": False, "null": None, "inf": float("inf"), "nan": float("nan")}


def plain_values(text: str) -> list[Any] | None:
    """As Hydra reads them: a name or a number, a list of those, or a sweep over those. None for any other text."""
    is_list = text.startswith("[") and text.endswith("]")
    values = []
    for item in (text[1:-1] if is_list else text).split(","):
        if not (match := _ITEM.fullmatch(item)):
            return None
        values.append(
            int(item) if match["integer"] else float(item) if match["decimal"] else _WORDS.get(item.lower(), item)
        )
    return [values] if is_list else values
