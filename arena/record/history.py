"""A match as it is stored: its moves, how it ended, and what was observed beside it."""

import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np


class Move(TypedDict):
    step: int  # The turn, from 0. Seats that move at once share it.
    round: int
    seat: int
    action: Any  # As the environment takes it.
    move: Any
    shown: Any
    source: str
    probabilities: NotRequired[dict[str, float]]
    legal_mass: NotRequired[float]
    notes: NotRequired[dict[str, str | None]]
    chance: NotRequired[list[Any]]  # Chance's outcomes just before this turn, on its first move.


class Observation(TypedDict, total=False):
    """What was found beside a match. The export of matches has these keys, and a family may store more."""

    measures: dict[str, Any]  # By name: a number, or a list with one for each seat. None is no value.
    roles: Sequence[str]  # By seat.
    details: Any  # What a family's charts draw.
    deviations: Sequence[Any]
    personas: Sequence[int | None]
    lessons: Sequence[str | None]


# Sources of luck. The matches of a deal share CHANCE and each scripted seat's draws, and a model's SAMPLE is its own.
# LABELS stands for a player that may read them, or for the case that a game sets in this deal.
CHANCE, SAMPLE, LABELS = "chance", "sample", "labels"


class StoredPanel(TypedDict):
    """A market's imported prices. All but the first two have an entry for each price, by period and then by seat."""

    market: str
    dates: Sequence[str]
    periods: list[int]  # From 0.
    seats: list[int]
    prices: list[float]
    costs: NotRequired[list[float | None]]
    quantities: NotRequired[list[float | None]]


class History(TypedDict):
    """The moves of a match, with the outcomes of chance between them."""

    moves: list[Move]
    chance: list[Any]  # Chance's outcomes after the last move.
    study: NotRequired[Observation]
    luck: NotRequired[list[int | str]]  # What could have made it go otherwise: the seats that drew, and those below.
    outlook: NotRequired[list[list[float]]]  # If it is void: the least and the most that each seat could still get.
    losses: NotRequired[list[float | None]]  # What each seat's moves gave away beside the best reply, where known.
    luck_terms: NotRequired[dict[str, list[list[float]]]]  # Of a user's own game: by measure, seat and term.
    panel: NotRequired[StoredPanel]  # Where no demand is known, this stands for the moves.


class StoredMatch(NamedTuple):
    """One match, as it is stored."""

    deal: int
    status: str  # finished, forfeit or void.
    faults: str | None  # JSON: for each seat that made no move, the status of its last reply.
    payoffs: bytes | None  # Little-endian doubles.
    rounds: int
    packed: bool
    history: bytes


def imported_move(step: int, seat: int, action: float, name: str | float, shown: str | float) -> Move:
    return Move(step=step, round=step + 1, seat=seat, action=action, move=name, shown=shown, source="imported")


def encode(history: History) -> bytes:
    return zlib.compress(json.dumps(history, separators=(",", ":"), default=_plain).encode())


def decode(stored: bytes) -> History:
    history: History = json.loads(zlib.decompress(stored))
    return history


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else repr(value)


def observation_of(match: StoredMatch) -> Observation:
    return {} if match.packed else decode(match.history).get("study", {})


def draws_of(history: History) -> list[Any]:
    return [*(outcome for move in history["moves"] for outcome in move.get("chance", ())), *history["chance"]]


def payoffs_of(match: StoredMatch) -> list[float] | None:
    return None if match.payoffs is None else list(np.frombuffer(match.payoffs, "<f8").tolist())
