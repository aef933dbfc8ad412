"""The cells of a table. They hold numbers, which each renderer writes in its own way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from arena.reporting.text import MISSING, figure, interval, percent
from arena.stats.estimates import Estimate


@dataclass(frozen=True)
class Value:
    """A number, with the function that writes it for a reader."""

    number: float
    written: Callable[[float], str]


@dataclass(frozen=True)
class Interval:
    """A mean with its 95% interval. A share is written in percent."""

    estimate: Estimate
    is_share: bool = False


@dataclass(frozen=True)
class Joined:
    """Several values in one cell, as in "3 of 40". A spreadsheet gets a column for each.

    A part is a name with its cell, or else plain text that stands between them.
    """

    parts: Sequence["str | tuple[str, Cell]"]
    shown: str | None = None  # What a reader sees in place of the parts, as where they are all alike.


@dataclass(frozen=True)
class Link:
    """Words that lead to a place in the report's page."""

    text: str
    fragment: str  # It begins with #.


# None is a missing value. An int is written whole, and a float to about three digits.
Cell = str | int | float | Value | Interval | Joined | Link | None


def share(number: float | None) -> Value | None:
    """A cell that is written in percent."""
    return None if number is None else Value(number, percent)


def formatted(number: float | None, template: str) -> Value | None:
    """A cell that is written by a template, such as "{:.4g}"."""
    return None if number is None else Value(number, template.format)


def estimated(estimate: Estimate | None, is_share: bool = False) -> Interval | None:
    """A cell for an estimate that may be missing."""
    return None if estimate is None else Interval(estimate, is_share)


def listed(cells: Iterable[tuple[str, Cell]], separator: str = ", ", with_names: bool = False) -> Joined:
    """Named cells one after another, as in "3, 4"; or with their names, as in "J 30%, F 70%"."""
    parts: list[str | tuple[str, Cell]] = []
    for name, cell in cells:
        if parts:
            parts.append(separator)
        if with_names:
            parts.append(f"{name} ")
        parts.append((name, cell))
    return Joined(parts)


def mixture(moves: Sequence[str], shares: Sequence[float], most: int = 4) -> Joined:
    """The moves that have weight, as in "J 30%, F 70%". Of more than `most`, only the heaviest are named."""
    played = [move for move, weight in enumerate(shares) if weight]
    named = sorted(sorted(played, key=lambda move: -shares[move])[:most])
    cell = listed(((moves[move], share(shares[move])) for move in named), with_names=True)
    return Joined([*cell.parts, ", …"]) if len(played) > most else cell


def text_of(cell: Cell) -> str:
    """A cell as a reader sees it."""
    match cell:
        case None:
            return MISSING
        case str():
            return cell
        case int():
            return f"{cell:,}"
        case Value(number, written):
            return written(number)
        case Interval(estimate, is_share):
            return interval(estimate, is_share)
        case Joined(parts, shown):
            return shown or "".join(part if isinstance(part, str) else text_of(part[1]) for part in parts)
        case Link(text):
            return text
        case _:
            return figure(cell)


def values_of(cell: Cell) -> dict[tuple[str, ...], str | float]:
    """A cell's values in full precision, each by the words that a spreadsheet adds to the column's name."""
    match cell:
        case None:
            return {}
        case Value(number):
            return {(): number}
        case Interval(estimate):
            return {(): estimate["mean"], ("low",): estimate["low"], ("high",): estimate["high"]}
        case Joined(parts):
            named = [part for part in parts if not isinstance(part, str)]
            return {
                (name, *words) if name else words: value
                for name, part in named
                for words, value in values_of(part).items()
            }
        case Link(text):
            return {(): text}
        case _:
            return {(): cell}
