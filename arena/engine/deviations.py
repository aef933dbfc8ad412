"""The forks of the deviation test. Each forces one seat to deviate once, and the match itself is its unforced twin."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from arena.agents.player import Decision
from arena.engine.match import Match
from arena.games.moves import Speech


class DeviationFork(NamedTuple):
    round: int
    seat: int
    fork: Match


async def play_with_forks(
    match: Match, starts: range, horizon: int, forced: Callable[[Mapping[int, Any]], Mapping[int, Any]]
) -> list[DeviationFork]:
    """Play a match, forking it in each round of `starts`. `forced` turns all seats' moves into each deviator's."""
    forks: list[DeviationFork] = []
    while not match.over:
        start, talking = match.round, isinstance(next(iter(match.environment.asked.values())), Speech)
        made = await match.decide()
        if start in starts and not talking and not match.faults:
            for seat, move in forced({seat: decision.move for seat, decision in made.items()}).items():
                forks.append(DeviationFork(start, seat, fork := match.fork(len(forks) + 1)))
                fork.apply({**made, seat: Decision(move, "forced")})
        match.apply(made)
    if match.faults:
        return []
    await match.all_of([fork.play(start + horizon) for start, _, fork in forks])
    return forks
