"""The price of a run under each value of `evaluate`, for a dry run."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from arena.calls.sources import DryRunSource
from arena.common.errors import InputError
from arena.runner.plan import Plan
from arena.tasks.play.dry_run import add_forecast
from arena.tasks.play.exact.conditions import field_of
from arena.tasks.play.exact.field import Field
from arena.tasks.play.exact.forecast import add_exact_forecast


class Way(TypedDict):
    calls: int
    usd: float | None


class SampledWay(Way):
    deals: int  # The most of any condition.


class ExactWay(Way):
    within: float  # The half-width of the payoffs. It is 0 unless a model must be sampled.


class Ways(TypedDict):
    sample: SampledWay
    exact: ExactWay | None
    not_exact: str | None  # Why there is no exact way.
    cheaper: Literal["sample", "exact"]


async def both_ways(plan: Plan, known: Sequence[Field], own: DryRunSource, within: float) -> Ways:
    """What is left to pay if all of a plan's models are sampled, and if all are read.

    `own` has the price of the plan as it stands, with `known` as the fields of its exact conditions, whose payoffs will
    be `within` so much. The other way begins afresh.
    """
    with_models = [
        condition
        for condition in plan.conditions
        if any(plan.matchups[lineup.key].has_models for lineup in condition.lineups)
    ]
    to_convert = [condition for condition in with_models if not condition.is_exact]
    sampling = reading = own
    if to_convert != with_models:
        sampling = DryRunSource(own.forecaster, None)
        await add_forecast([matchup for matchup in plan.matchups.values() if matchup.has_models], sampling, set())
    sample = SampledWay(**_priced(sampling), deals=max(condition.matches for condition in with_models))
    if to_convert:
        try:
            fields = [*known, *(field_of(plan, condition) for condition in to_convert)]
        except InputError as error:
            return Ways(sample=sample, exact=None, not_exact=str(error), cheaper="sample")
        reading = DryRunSource(own.forecaster, None)
        within = max([await add_exact_forecast(field, reading, {}) for field in fields])
    exact = ExactWay(**_priced(reading), within=within)
    by_dollars = exact["usd"] and sample["usd"] and (exact["usd"], sample["usd"])
    if_exact, if_sampled = by_dollars or (exact["calls"], sample["calls"])
    return Ways(sample=sample, exact=exact, not_exact=None, cheaper="exact" if if_exact <= if_sampled else "sample")


def _priced(source: DryRunSource) -> Way:
    calls = source.forecaster.summary(source.totals)["calls"]
    return Way(calls=calls["planned"], usd=calls["usd"])
