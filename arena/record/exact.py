"""What a record keeps of a condition under `evaluate=exact`: each pairing's figures, and how the players were read."""

import json
from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict

from arena.games.luck import address
from arena.record.design import Condition, ConditionIdentity, Lineup, identity_key

DRAWS = 100


class Figure(TypedDict):
    """An expectation over a pairing's matches. With only a `mean`, it is certain."""

    mean: float
    share: NotRequired[float]  # Of the matches that have a value, if not all do.
    below: NotRequired[float]  # How much less it may be for all that is known, apart from the `errors`.
    above: NotRequired[float]
    errors: NotRequired[list[float]]  # If a policy was sampled: DRAWS draws of the error, which all figures share.


class OrderFigures(TypedDict):
    """What each seat of a pairing earns, and would gain, under one order of the labels."""

    payoffs: list[float]
    gains: list[float | None]


class ExactPairing(TypedDict):
    by_seat: dict[str, list[Figure | None]]  # By measure.
    overall: dict[str, Figure | None]  # Those of whole matches.
    unseen: float  # The probability that a match meets a move that wasn't seen.
    by_order: NotRequired[list[OrderFigures]]  # If no policy was sampled, and the labels can matter.
    blind_gains: NotRequired[list[float]]  # Then also: the gains if each player's play were averaged over the orders.


class PlayerReading(TypedDict):
    """How a player's policy was got, if it couldn't simply tell."""

    method: str  # As an audit names it.
    questions: int  # Information sets, times orders of the labels.
    samples: int
    legal_mass: float | None  # If it was scored: the mean probability that went to legal moves.


class ExactResults(TypedDict):
    design: str  # From `design_digest`.
    pairings: dict[str, ExactPairing]  # By the lineup's key.
    readings: dict[str, PlayerReading]  # By player.
    stopped_by: Literal["precision", "budget", "samples"] | None  # What ended the sampling, if there was any.


def design_digest(condition: Condition, identity: ConditionIdentity) -> str:
    """What is equal as long as a condition's results hold."""
    design = [[lineup.key for lineup in condition.lineups], condition.matches, condition.game["exact"], identity]
    return f"{address(json.dumps(design, sort_keys=True)):016x}"


def results_of(condition: Condition) -> ExactResults | None:
    """Those that `conditions_of` has attached. An unfinished condition has none."""
    return condition.game.get("exact_results")


def pairings_of(condition: Condition) -> dict[Lineup, ExactPairing]:
    results = results_of(condition)
    return {lineup: results["pairings"][lineup.key] for lineup in condition.lineups} if results else {}


def current_results(
    stored: Mapping[str, ExactResults], condition: Condition, identity: ConditionIdentity
) -> ExactResults | None:
    """A condition's results among those of the note `exact`, unless its players or settings have changed since."""
    results = stored.get(identity_key(condition.label))
    return results if results and results["design"] == design_digest(condition, identity) else None
