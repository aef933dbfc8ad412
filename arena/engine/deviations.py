"""The forks of the deviation tests. Each forces one seat to deviate, and the match itself is its unforced twin."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from arena.agents.player import Decision
from arena.engine.match import Match
from arena.games.moves import Speech


class Deviation(NamedTuple):
    """A move that a seat is forced to make, in so many rounds running."""

    seat: int
    move: Any
    kind: str = "undercut"
    rounds: int = 1


class DeviationFork(NamedTuple):
    round: int
    deviation: Deviation
    fork: Match


async def play_with_forks(
    match: Match, starts: range, horizon: int, forced: Callable[[Mapping[int, Any]], Iterable[Deviation]]
) -> list[DeviationFork]:
    """Play a match, forking it in each round of `starts`. `forced` turns all seats' moves into the deviations."""
    forks: list[DeviationFork] = []
    while not match.over:
        start, talking = match.round, _is_talking(match)
        made = await match.decide()
        if start in starts and not talking and not match.faults:
            for deviation in forced({seat: decision.move for seat, decision in made.items()}):
                forks.append(DeviationFork(start, deviation, fork := match.fork(len(forks) + 1)))
                fork.apply({**made, deviation.seat: Decision(deviation.move, "forced")})
        match.apply(made)
    if match.faults:
        return []
    await match.all_of([_played_on(fork, horizon) for fork in forks])
    return forks


async def _played_on(forked: DeviationFork, horizon: int) -> None:
    """The deviator is still asked while it is forced, so that what it remembers has no gap."""
    start, deviation, fork = forked
    while not fork.over and fork.round < start + deviation.rounds:
        talking, made = _is_talking(fork), await fork.decide()
        is_free = talking or deviation.seat not in made
        fork.apply(made if is_free else {**made, deviation.seat: Decision(deviation.move, "forced")})
    await fork.play(start + horizon)


def _is_talking(match: Match) -> bool:
    return isinstance(next(iter(match.environment.asked.values())), Speech)
