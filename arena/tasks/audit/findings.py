"""What each kind of audit finds, as it is stored and as `--json` prints it."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict

from arena.record.counts import RunCalls
from arena.runner.reading import ReadingMethod
from arena.stats.estimates import Estimate

ConditionLabel = Mapping[str, object]  # The settings that tell a condition from the others of its run.
Cause = Literal["labels", "framing"]  # What differs between variants: the labels and their order, or the words.
TreeMethod = Literal[ReadingMethod, "stated"]  # The last is for samples that are mixtures, and not moves.
StopReason = Literal["precision", "budget", "samples", "invalid"]

MOSTLY_UNSEEN = 0.5  # With more of its probability unseen, the rest is not taken to show how a player plays.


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
    unseen: NotRequired[float]  # The share of its play that is on no known legal move, or of its matches that is void.
    equilibrium: NotRequired[bool | None]  # None is "can't tell". Like `unseen`, the first release didn't store it.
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
    """A move that is shown to be worse than another against the player itself, and what it adds to NashConv."""

    seat: int
    situation: str
    move: str
    probability: float
    better: str
    cost: float
    least_cost: NotRequired[float]  # What is left of that if noise and all that is unseen were in the move's favour.
    variant: NotRequired[str | None]  # In words, if the figures are those of one variant, since the play differs.
    text: str


class VariantPolicy(TypedDict):
    """What the player does in one information set under one framing and one order of the labels."""

    variant: str  # In words.
    offered: dict[str, str]  # What it is shown for each move, in the order in which they are offered.
    probabilities: dict[str, float] | None


class SituationPolicy(TypedDict):
    """What the player does in one information set. Moves go by the game's own labels."""

    seat: int
    situation: str
    shown: dict[str, str]  # What a player calls each move.
    reach: float
    probabilities: dict[str, float] | None  # None if it is mostly unseen there, or differs between variants.
    by_variant: NotRequired[list[VariantPolicy] | None]  # If it differs.
    unseen: NotRequired[float]
    spread: float | None  # The most that a probability differs between variants.
    equilibrium: dict[str, float] | None  # None if none is known, or the seat's own moves in it never lead there.
    dominated: list[str]


class Habit(TypedDict):
    """A liking for one label, or for one place in the list of moves, whichever move has it."""

    label: str | None
    place: int | None  # From 1.
    share: float  # How often the player picks it.
    blind_share: float  # How often it would with the same moves, if it ignored labels and order.


class PresentationEffect(TypedDict):
    """Play that changes, beyond sampling noise, with something that the rules don't depend on."""

    cause: Cause
    shift: float  # From 0 to 1: the typical change in a move's probability, as a root mean square.
    habit: Habit | None


class SituationGap(TypedDict):
    """What a model states in one information set, and what it does there. Moves go by the game's own labels."""

    seat: int
    situation: str
    shown: dict[str, str]
    variant: str | None  # In words, if the figures are those of one variant, since the play differs.
    stated: dict[str, float]
    done: dict[str, float]
    gap: float  # The probability that would have to go to other moves: the total variation distance.
    distinct: bool  # Whether this situation by itself shows a gap beyond noise.


class StatedAndDone(TypedDict):
    """A model's stated mixtures, beside the audit of the same run in which it was asked for moves."""

    stated: Estimate  # NashConv.
    done: Estimate
    done_condition: ConditionLabel
    done_method: TreeMethod
    distinct: bool  # Whether the two policies differ beyond noise. False doesn't show that they are the same.
    p_value: float
    situations: list[SituationGap]  # Those with the clearest gaps.


class TreeFindings(Exploitability):
    """The findings on a player that was asked in every information set."""

    method: TreeMethod
    effects: NotRequired[list[PresentationEffect]]  # The largest first.
    variants: list[AuditVariant]
    spread: float  # Of NashConv, over the variants.
    dominated: float  # The share of its moves that are dominated.
    legal_mass: float | None  # The mean probability that a scored model gave to legal moves.
    mistakes: list[Mistake]
    policy: list[SituationPolicy]
    stated_and_done: NotRequired[StatedAndDone]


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
    deals: int
    policy: None


class NoFindings(AuditHeading):
    """An audit of any kind whose player made too few moves."""

    method: TreeMethod | Literal["bids", "fitted"]
    exact: bool
    nash_conv: None
    policy: None


class NoLowerBound(NoFindings):
    lower_bound: None


# `nash_conv` is None if nothing could be measured; otherwise `method` tells the kind.
AuditFindings = TreeFindings | BidFindings | PositionFindings | LowerBoundFindings | NoFindings


def is_equilibrium(audit: AuditFindings) -> bool | None:
    """An audit's verdict. It takes an exact NashConv of 0 to say yes, and None is "can't tell"."""
    if audit["nash_conv"] is None:
        return None
    if audit["not_equilibrium"]:
        return False
    return True if audit["exact"] else None
