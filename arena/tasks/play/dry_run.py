"""What a run would cost, from a rehearsal in which random legal moves stand in for the models' replies."""

import dataclasses
import itertools
from collections import defaultdict

from arena.calls.forecasting import Forecaster
from arena.calls.sources import DryRunSource
from arena.calls.stand_in import StandIn
from arena.engine.matchup import Matchup
from arena.plugins.registry import study_of
from arena.record.design import Lineup
from arena.record.store import Record
from arena.runner.play import play_match

_SAMPLE = (3, 50, 400)  # The fewest and most matches rehearsed for a lineup, and those aimed at in all.
_ENOUGH_CALLS = 500  # For a lineup whose matches are all as long.
_SPREAD = 12  # The fewest matches sampled where their length varies.


async def add_forecast(matchups: list[Matchup], call_source: DryRunSource, again: set[tuple[Lineup, int]]) -> None:
    """Add what the unplayed matches would take to the source's totals.

    `again` are stored matches that were cut off. They are counted whole.
    """
    forecaster, record, totals = call_source.forecaster, call_source.record, call_source.totals
    fewest, most, in_all = _SAMPLE
    size = max(fewest, min(most, in_all // max(1, len(matchups))))
    for planned in matchups:
        matchup = dataclasses.replace(planned, players=tuple(player.rehearsed() for player in planned.players))
        played = record.played(matchup.lineup, range(matchup.matches)) if record else set()
        played -= {deal for lineup, deal in again if lineup == matchup.lineup}
        deals = list(itertools.islice((deal for deal in range(matchup.matches) if deal not in played), size))
        study = study_of(matchup.game)
        is_lowest = study.lasts_under_lowest_moves
        are_alike = not (record or study.length_varies)  # Then every match takes as many calls.
        samples = []
        for deal in deals:
            stored = None if (matchup.lineup, deal) in again else record
            samples.append(await _sampled(matchup, deal, forecaster, stored, is_lowest))
            if are_alike and sum(sample.get("calls", 0) for sample in samples) >= _ENOUGH_CALLS:
                break
        left = matchup.matches - len(played)
        for key in {key for sample in samples for key in sample} - {"most_calls"}:
            totals[key] += sum(sample[key] for sample in samples) * left / len(samples)
        if deals:
            # Further deals show how far a match's length can vary.
            others = (
                range(matchup.matches, matchup.matches + max(_SPREAD - len(deals), is_lowest))
                if study.length_varies
                else ()
            )
            samples += [await _sampled(matchup, deal, forecaster, None) for deal in others]
            totals["fewest_calls"] += left * min(sample["calls"] for sample in samples)
            totals["most_calls"] += left * max(sample["most_calls"] for sample in samples)


async def _sampled(
    matchup: Matchup, deal: int, forecaster: Forecaster, record: Record | None, is_lowest: bool = False
) -> dict[str, float]:
    sample: dict[str, float] = defaultdict(float)
    await play_match(matchup, deal, StandIn(forecaster, record, matchup.lineup, deal, sample, is_lowest).caller)
    return sample
