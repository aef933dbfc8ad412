"""What training finds, as it is stored and printed as JSON."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict

from arena.stats.estimates import Estimate
from arena.tasks.audit.findings import SituationPolicy

DistanceMeasure = Literal["exploitability", "nash_conv"]
MEASURE_TITLES = {"exploitability": "Exploitability", "nash_conv": "NashConv"}


class TrainingRound(TypedDict):
    round: int
    distance: float | None  # From equilibrium, as the round began. None where the answers are the model's own replies.
    of_mean: float | None  # The distance of the mean of the rounds' policies, for a method that ends with that.
    loss: NotRequired[float]  # A model's.


class PromptPolicy(TypedDict):
    prompt: str
    probabilities: dict[str, float]


class ExampleReplies(TypedDict):
    prompt: str
    before: str
    after: str


class MethodOutcome(TypedDict, total=False):
    """Where a method ended: at a policy over known answers, or else with examples of a model's replies."""

    distance: float | None
    policy: list[PromptPolicy]
    welfare: dict[str, float] | None  # By group, if there are several.
    last_policy: list[PromptPolicy]  # On a table.
    first_policy: list[PromptPolicy]  # A model's.
    is_mean: bool  # Whether a model ended by learning the mean of the rounds' policies.
    examples: list[ExampleReplies]
    win_rate: dict[str, Estimate | None]  # Against the starting model, by group.


class MethodResult(MethodOutcome):
    """The rounds of one method. Until they are over, it has none of the keys of an outcome."""

    method: str
    history: list[TrainingRound]


class AuditExcerpt(TypedDict):
    nash_conv: Estimate
    exact: bool
    legal_mass: float | None
    unseen: NotRequired[float]
    policy: list[SituationPolicy]


class AuditPair(TypedDict):
    """The audits of a model in one framing, before and after training."""

    condition: Mapping[str, object]
    uniform: float  # The NashConv of uniform play.
    before: AuditExcerpt
    after: AuditExcerpt


class TrainingFindings(TypedDict):
    source: str  # What the preferences came from, as in "a game".
    rounds: int
    demonstrations: str | dict[str, float]
    model: str | None  # None on a table.
    trained: NotRequired[str]  # The name under which the trained model plays.
    measure: DistanceMeasure
    results: list[MethodResult]
    audits: NotRequired[list[AuditPair]]
