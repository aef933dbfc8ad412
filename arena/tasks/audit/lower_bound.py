"""The audit of a game too large to list: fit the player, and really play the best response to that fit.

What that response gains is at most what the best one would, so it bounds NashConv from below whatever the fit is worth.
"""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.agents.scripted.baselines import Random
from arena.agents.scripted.exploit import Exploit, Response
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.engine.match import replayed
from arena.engine.matchup import Matchup
from arena.engine.reseating import reseated
from arena.games.luck import address
from arena.games.matrix.repeated import RepeatedGame
from arena.games.rules import Game, View
from arena.plugins.registry import study_of
from arena.record.history import LABELS, StoredMatch, decode, payoffs_of
from arena.runner.play import play_match
from arena.solvers.extensive.tree import estimated_histories
from arena.stats.estimates import Bounds, Clusters, Estimate, Scale, Tally, certain, difference_bounds, within
from arena.stats.samples import Sample
from arena.tasks.audit import fits
from arena.tasks.audit.case import AuditCase, LineupLabels, game_in_words
from arena.tasks.audit.findings import LowerBoundFindings, NoLowerBound

_SCRIPTED_ROUNDS = 6000  # For each lineup, at least. They cost next to nothing.


class _Payoffs(NamedTuple):
    """Payoffs by deal and seat. Where a match is void, `seen` is NaN, and the others are what it could still pay."""

    seen: Array
    least: Array
    most: Array

    @classmethod
    def of(cls, matches: Sequence[StoredMatch], game: Game[Any, Any]) -> "_Payoffs":
        seen = np.array([payoffs_of(match) or [np.nan] * game.seats for match in matches])
        least, most = seen.copy(), seen.copy()
        for deal in np.flatnonzero(np.isnan(seen[:, 0])).tolist():
            outlook = decode(matches[deal].history).get("outlook", [game.bounds] * game.seats)
            least[deal], most[deal] = np.transpose(outlook)
        return cls(seen, least, most)

    def __sub__(self, other: "_Payoffs") -> "_Payoffs":
        return _Payoffs(self.seen - other.seen, self.least - other.most, self.most - other.least)

    def estimate(self, seats: Sequence[int], bounds: Bounds) -> Estimate:
        """The mean over deals of some seats' sum, with an interval that holds however the void matches had ended."""
        deals = np.arange(len(self.seen))
        tallies = (Tally(Clusters(len(deals))).add(deals, part[:, seats].sum(axis=1)) for part in self)
        seen, lower, upper = tallies
        estimate = Sample(seen, lower, upper, Scale(*bounds)).estimate()
        assert estimate is not None
        return estimate


class LowerBoundAudit(AuditCase):
    """Watches a player against random play, and then tries a response to what it saw in each seat."""

    _response: Response
    _usual: _Payoffs  # Of the player among its like.
    _responding: _Payoffs  # Of the response, in the match in which it takes that seat.
    _void_share: float
    _is_certain: bool  # Whether every deal must go alike.

    def __init__(self, matchup: Matchup, too_large: str) -> None:
        super().__init__(matchup)
        self.too_large = too_large

    async def ask(self, call_source: CallSource) -> None:
        (matchup,) = self.matchups
        game = matchup.game
        if not matchup.has_models:
            matches = max(matchup.matches, int(_SCRIPTED_ROUNDS / study_of(game).usual_rounds))
            matchup = dataclasses.replace(matchup, matches=matches)
        self._response = await _fitted_response(matchup, call_source)
        exploit, version = Exploit({game.fingerprint: self._response}), json.dumps(self._response["moves"])
        alone = reseated(matchup, 0, matchup.lineup.players[0], matchup.players[0], "alone")
        exploited = [reseated(matchup, seat, "exploit", exploit, version) for seat in range(game.seats)]
        played = await _play_all(matchup, [alone, *exploited], call_source)
        self._usual, *by_seat = (_Payoffs.of(matches, game) for matches in played)
        self._responding = _Payoffs(
            *(np.stack(parts).diagonal(axis1=0, axis2=2) for parts in zip(*by_seat, strict=True))
        )
        self._void_share = float(np.mean([match.payoffs is None for matches in played for match in matches]))
        self._is_certain = not self._void_share and all(_is_certain(matches, game) for matches in played)

    def findings(self, labels: LineupLabels) -> LowerBoundFindings | NoLowerBound:
        game, heading = self.matchups[0].game, self._heading(labels)
        histories = estimated_histories(game)
        heading |= {"too_large": self.too_large, "size": {"histories": histories if histories < 1e300 else None}}
        heading["unseen"] = self._void_share
        gains = self._responding - self._usual
        if np.isnan(gains.seen.sum(axis=1)).all():
            return NoLowerBound(**heading, method="fitted", exact=False, policy=None, nash_conv=None, lower_bound=None)

        def estimate(payoffs: _Payoffs, seats: Sequence[int], bounds: Bounds) -> Estimate:
            mean = payoffs.estimate(seats, bounds)
            return certain(mean["mean"]) if self._is_certain else mean

        least, most = difference_bounds(game.bounds)
        ceiling = most * game.seats
        total = estimate(gains, range(game.seats), (least * game.seats, ceiling))
        return LowerBoundFindings(
            **heading,
            method="fitted",
            exact=False,
            policy=None,
            nash_conv=within((0, ceiling), max(0.0, total["mean"]), total["low"], ceiling),
            lower_bound=total,
            not_equilibrium=total["low"] > 1e-9 * ceiling,
            deals=len(gains.seen),
            seats=[
                {
                    "payoff": float(np.nanmean(self._usual.seen[:, seat])),
                    "best_response": estimate(self._responding, [seat], game.bounds),
                    "gain": estimate(gains, [seat], (least, most)),
                }
                for seat in range(game.seats)
            ],
        )

    def add_responses(self, by_fingerprint: dict[str, Response]) -> None:
        by_fingerprint[self.matchups[0].game.fingerprint] = self._response


def _is_certain(matches: Sequence[StoredMatch], game: Game[Any, Any]) -> bool:
    """Whether a lineup's matches all paid the same, and had no luck but labels, of which they saw every order."""
    if len({match.payoffs for match in matches}) > 1:
        return False
    luck = {source for match in matches for source in decode(match.history)["luck"]}
    return not luck or (luck == {LABELS} and len(matches) >= game.presentations)


async def _fitted_response(matchup: Matchup, call_source: CallSource) -> Response:
    """A response to how the player moves when a random player takes one seat or another."""
    game = matchup.game
    # Other deals than the response is tried on, or it could learn their cards.
    exploring = dataclasses.replace(matchup, seed=address(matchup.seed, "fit"))
    trials = [reseated(exploring, seat, "random", Random(), "") for seat in range(game.seats)]
    observed = _observed_moves(trials, await _play_all(matchup, trials, call_source))
    if isinstance(game, RepeatedGame):
        memory, moves = fits.against_memory(game, observed)
        return Response(game=game_in_words(game), orders=1, memory=memory, moves={**moves})
    return Response(game=game_in_words(game), orders=1, memory=None, moves=fits.against_table(game, observed))


async def _play_all(audited: Matchup, matchups: Sequence[Matchup], call_source: CallSource) -> list[list[StoredMatch]]:
    """The matches of each matchup, by deal. They are stored in the condition of the audited one."""
    matches: dict[tuple[int, int], StoredMatch] = {}

    async def play(place: tuple[int, int]) -> None:
        deal, index = place
        matchup = matchups[index]
        matches[place] = await play_match(matchup, deal, call_source.caller(matchup.lineup, deal))
        call_source.keep(matchup.lineup, matches[place])

    for matchup in matchups:
        call_source.enlist(audited.lineup, matchup.lineup)
    await run_concurrently(np.ndindex(audited.matches, len(matchups)), play, call_source.concurrency, flush=True)
    return [[matches[deal, index] for deal in range(audited.matches)] for index in range(len(matchups))]


def _observed_moves(trials: Sequence[Matchup], played: Sequence[Sequence[StoredMatch]]) -> Iterator[tuple[View, Any]]:
    """The audited player's views and moves, given a trial for each seat that the random player took."""
    for random_seat, (matchup, matches) in enumerate(zip(trials, played, strict=True)):
        for match in matches:
            for view, move in replayed(matchup, match.deal, decode(match.history)):
                if view.seat != random_seat:
                    yield view, move
