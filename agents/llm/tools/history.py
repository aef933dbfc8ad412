"""Search and counts over what a seat has seen."""

from arena.games.labels import label_key
from arena.games.rules import View

_SHOWN = 1700  # Characters of the lines that are found.


def history(view: View, text: str = "") -> str:
    """Search all that you have seen in this match. Counts a text, and gives the latest lines that hold it."""
    events, wanted = view.words.events, label_key(text)
    found = [(at, line) for at, line in enumerate(events, start=1) if wanted in label_key(line)]
    times = f", {sum(label_key(line).count(wanted) for _, line in found)} times in all" * bool(wanted and found)
    lines: list[str] = []
    for at, line in reversed(found):
        if lines and sum(map(len, lines)) + len(line) > _SHOWN:
            break
        lines.insert(0, f"\n{at}. {line}")
    return f"It is in {len(found)} of {len(events)} lines{times}.{''.join(lines)}"
