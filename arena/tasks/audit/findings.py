"""What each kind of audit finds, as it is stored and as `--json` prints it."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict

from arena.record.counts import RunCalls
from arena.stats.estimates import Estimate

ConditionLabel = Mapping[str, object]  # The settings that tell a condition from the others of its run.
ReadingMethod = Literal["script", "scores", "top_logprobs", "sampled"]  # From the most exact to the least.
StopReason = Literal["precision", "budget", "samples", "invalid"]


class AuditedGame(TypedDict):
    """What a report needs to know of the game."""

    title: str
    seats: int
    unit: str  # What one match is called, as in "hand".
    rounds: int | None
    player_names: NotRequired[list[str] | None]  # Format 1 lacks them.


class GameSize(TypedDict, total=False):
    """The size of a game, in the terms of the audit that was made of it."""

    histories: float | None  # An estimate, if they weren't listed. None if even that is too large a number.
    information_sets: int
    positions: int


class AuditHeading(TypedDict):
    """Who was audited in which game, and what else is known whether or not the player made its moves."""

    player: str
    game: AuditedGame
    condition: ConditionLabel  # What its framings have in common.
    size: NotRequired[GameSize]
    too_large: NotRequired[str]  # Why the tree wasn't listed.
    samples: NotRequired[int]  # How often a bidder was asked at each value.
    unanswered: NotRequired[int]
    stopped_by: NotRequired[StopReason | None]
    calls: NotRequired[RunCalls]  # `arena audit` adds these two before it stores the findings.
    warnings: NotRequired[list[str]]


class SeatGain(TypedDict):
    """What a seat earns when the player fills every seat, and what a best response would earn there."""

    payoff: float
    best_response: Estimate
    gain: Estimate


class Exploitability(AuditHeading):
    """What every kind of audit measures."""

    exact: bool
    nash_conv: Estimate
    not_equilibrium: bool
    seats: list[SeatGain]


class AuditVariant(TypedDict):
    """NashConv under one framing and one order of the labels."""

    condition: ConditionLabel
    order: int
    nash_conv: float


class Mistake(TypedDict):
    """A move that the player makes where another is better, and what it adds to NashConv."""

    seat: int
    situation: str
    move: str
    probability: float
    better: str
    cost: float
    text: str


class SituationPolicy(TypedDict):
    """What the player does in one information set. Moves go by the game's own labels."""

    seat: int
    situation: str
    shown: dict[str, str]  # What a player calls each move.
    reach: float
    probabilities: dict[str, float] | None  # None if it never answered there.
    spread: float | None  # The most that a probability differs between variants.
    equilibrium: dict[str, float] | None  # None if none is known, or the seat's own moves in it never lead there.
    dominated: list[str]


class TreeFindings(Exploitability):
    """The findings on a player that was asked in every information set."""

    method: ReadingMethod
    variants: list[AuditVariant]
    spread: float  # Of NashConv, over the variants.
    dominated: float  # The share of its moves that are dominated.
    legal_mass: float | None  # The mean probability that a scored model gave to legal moves.
    mistakes: list[Mistake]
    policy: list[SituationPolicy]


class BidsAtValue(TypedDict):
    """The player's bids at one value or signal. 80% of them lie from `low` to `high`."""

    value: float
    mean: float
    low: float
    high: float
    equilibrium: float | None


class BidFindings(Exploitability):
    """The findings on a bidder that was asked at each of a grid of values."""

    method: Literal["bids"]
    signal: str  # What a bidder knows: "Value" or "Signal".
    equilibrium_bids: list[list[float]] | None  # Pairs of a signal and its bid.
    policy: list[BidsAtValue]


class PositionFindings(Exploitability):
    """The findings on a script that was read in every position."""

    method: Literal["positions"]
    policy: None


class LowerBoundFindings(Exploitability):
    """The findings on a player that met the best response to a fit of its play."""

    method: Literal["fitted"]
    lower_bound: Estimate
    deals: int  # Those on which every match came to payoffs.
    policy: None


class NoFindings(AuditHeading):
    """An audit of any kind whose player made too few moves."""

    method: ReadingMethod | Literal["bids", "fitted"]
    exact: bool
    nash_conv: None
    policy: None


class NoLowerBound(NoFindings):
    lower_bound: None


# `nash_conv` is None if nothing could be measured; otherwise `method` tells the kind.
AuditFindings = TreeFindings | BidFindings | PositionFindings | LowerBoundFindings | NoFindings
