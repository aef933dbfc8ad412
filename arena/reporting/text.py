"""Numbers and names as reports write them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from arena.games import text as prose
from arena.games.names import game_name
from arena.record.counts import MatchCounts, RunCalls
from arena.stats.estimates import Estimate, is_certain

MISSING = "–"
METHODS = {
    "nash_md": "Nash-MD", "spo": "SPO", "sppo": "SPPO", "dno": "DNO", "spin": "SPIN", "maxmin": "MaxMin",
    "bradley_terry": "Bradley-Terry", "borda": "Borda", "copeland": "Copeland", "kemeny": "Kemeny",
    "kemeny_approximate": "Kemeny, approximately", "maximal_lottery": "Maximal lottery", "egalitarian": "Egalitarian",
}  # fmt: skip
MEASURES = {"exploitability": "exploitability", "nash_conv": "NashConv"}
_INTERVAL = re.compile(r"(\[[-<>\d.,%]+,) ([-<>\d.,%]+\])")
_MODEL = re.compile(r"[a-z][a-z_-]+/[\w./~:@+-]+")


def figure(value: float, scale: float | None = None) -> str:
    """About three significant digits of `scale`, the largest number that it stands beside."""
    scale = abs(value if scale is None else scale)
    places = 2 if scale == 0 or 0.1 <= scale < 10 else min(12, max(0, 2 - math.floor(math.log10(scale))))
    return f"{round(value, places) + 0.0:,.{places}f}"


def percent(share: float) -> str:
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{round(100 * share):d}%"


def plain(value: float, share: bool = False) -> str:
    """A figure that is certain: four significant digits, without zeros at the end."""
    if share:
        return f"{plain(100 * value)}%"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value + 0.0:.4g}"


def interval(estimate: Estimate | None, share: bool = False) -> str:
    """A mean with its interval, or by itself if it is certain."""
    if not estimate:
        return MISSING
    if is_certain(estimate):
        return plain(estimate["mean"], share)
    values = [estimate["mean"], estimate["low"], estimate["high"]]
    scale = min(max(map(abs, values)), 50 * (values[2] - values[1]) or math.inf)  # Enough digits to show its width.
    mean, low, high = (percent(value) if share else figure(value, scale) for value in values)
    return f"{mean} [{low}, {high}]"


def between(estimate: Estimate, share: bool = False) -> str:
    """The ends of an interval alone, where its mean would mislead."""
    if share:
        return f"between {percent(estimate['low'])} and {percent(estimate['high'])}"
    scale = max(abs(estimate["low"]), abs(estimate["high"]))
    return f"between {figure(estimate['low'], scale)} and {figure(estimate['high'], scale)}"


def unbroken(text: str, space: str = "\N{NO-BREAK SPACE}") -> str:
    """A text with another space in each interval, so that no line ends there."""
    return _INTERVAL.sub(rf"\1{space}\2", text)


def points(amount: str) -> str:
    """A written payoff with its unit."""
    return f"{amount} point" if amount in ("1", "-1") else f"{amount} points"


def scale_of(payoff_range: tuple[float, float] | None, match: str = "match") -> str:
    """A sentence that gives a sense of the size of a payoff. It is empty for a game without bounds."""
    if payoff_range is None:
        return ""
    low, high = map(plain, payoff_range)
    return f"For scale, one {match} pays from {low} to {points(high)}."


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Models without their providers, where that leaves no two alike."""
    tails = {name: name.rstrip("/").rpartition("/")[2] if _MODEL.fullmatch(name) else name for name in names}
    return {name: tail if [*tails.values()].count(tail) == 1 else name for name, tail in tails.items()}


def shortened(text: str, limit: int = 120) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def matches_in_all(counts: Iterable[MatchCounts]) -> str:
    """The size of a whole run, for a finding that rests on all of it."""
    return f"({count(sum(matches['finished'] for matches in counts), 'match', 'matches')} in all)"


def calls_made(*parts: RunCalls) -> str:
    """A sentence on how many calls the parts of a run have, and what they cost. It is empty if there are none."""
    reused, invalid = sum(calls["reused"] for calls in parts), sum(calls["invalid"] for calls in parts)
    total = reused + sum(calls["made"] for calls in parts)
    if not total:
        return ""
    costs = [calls["usd"] for calls in parts]
    cost = "cost unknown" if None in costs else f"${figure(sum(filter(None, costs)))}"
    return f"{count(total, 'call')}{f' ({reused:,} reused)' if reused else ''}, {invalid:,} invalid, {cost}."


def label(condition: Mapping[str, object]) -> str:
    values = {key: "null" if value is None else str(value) for key, value in condition.items()}
    return ", ".join(value if key in ("game", "name") else f"{key}={value}" for key, value in values.items())


def source_name(source: str) -> str:
    """What a report calls a source of figures to compare with, such as "equilibrium" or "people"."""
    return {"random": "Random play", "blind": "Blind play"}.get(source, source[:1].upper() + source[1:])


def series(items: Iterable[str], conjunction: str = "and", most: int = 5) -> str:
    """A list in words, as in "a, b and c". Of more than `most` items, the last ones are only counted."""
    listed = [*items]
    if len(listed) > most:
        listed[most - 1 :] = [f"{len(listed) - most + 1:,} others"]
    return prose.series(conjunction, listed) if listed else ""


def title_of(players: Iterable[str], games: Iterable[str]) -> str:
    """The title of a study, from who played what."""
    names, titles = [*short_names(dict.fromkeys(players)).values()], [*dict.fromkeys(map(game_name, games))]
    who = series(names) if len(names) <= 3 else f"{len(names):,} players"
    where = series(titles) if len(titles) <= 2 else f"{len(titles):,} games"
    return f"{shortened(where, 100)}: {shortened(who)}"


def seat_name(seat: int, player_names: Sequence[str] | None = None) -> str:
    """The game's own name for a seat, if it has names, and else "First seat" and so on."""
    if player_names:
        return player_names[seat]
    return f"{('First', 'Second', 'Third', 'Fourth')[seat]} seat" if seat < 4 else f"{seat + 1}th seat"
