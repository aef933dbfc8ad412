"""Mark the lasting beginning of a prompt for Anthropic's cache, without changing its text.

The cache keeps all up to a marked block, and finds it again only at the end of a block, within 20 blocks of a mark.
So each line is a block, and a prompt that adds a round still has the end of the last one's history as an end.
"""

import re
from typing import Any

_LINE = re.compile(r"\s*[^\n]*\S")  # No block may be blank, so white space goes with what follows it.
_REACH = 20  # Blocks.
_MOST_MARKS = 3


def marked(text: str, lasting: int) -> list[dict[str, Any]]:
    """The text as blocks, of which those in its first `lasting` characters are to be kept."""
    lines = _LINE.findall(text[:lasting])
    blocks: list[dict[str, Any]] = [{"type": "text", "text": line} for line in lines]
    for block in blocks[::-_REACH][:_MOST_MARKS]:
        block["cache_control"] = {"type": "ephemeral"}
    rest = text[sum(map(len, lines)) :]
    if rest.strip():
        return [*blocks, {"type": "text", "text": rest}]
    blocks[-1]["text"] += rest
    return blocks
