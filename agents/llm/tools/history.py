"""Search and counts over what a seat has seen."""

from arena.games.labels import label_key
from arena.games.rules import View

_SHOWN = 1700  # Characters of the lines that are found.


def history(view: View, text: str = "") -> str:
    """Search all that you have seen in this match. Counts a text, and gives the latest lines that hold it."""
    events = view.words.events
    wanted = label_key(text)
    hits = [(number, line) for number, line in enumerate(events, start=1) if wanted in label_key(line)]
    count = sum(label_key(line).count(wanted) for _, line in hits)
    times = f", {count} times in all" if wanted and hits else ""
    lines: list[str] = []
    for number, line in reversed(hits):
        if lines and sum(map(len, lines)) + len(line) > _SHOWN:
            break
        lines.insert(0, f"\n{number}. {line}")
    return f"It is in {len(hits)} of {len(events)} lines{times}.{''.join(lines)}"
