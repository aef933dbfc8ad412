"""The audit of a game too large to list: fit the player, and really play the best response to that fit.

What that response gains is at most what the best one would, so it bounds NashConv from below whatever the fit is worth.
"""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from typing import Any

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
from arena.games.rules import View
from arena.plugins.registry import study_of
from arena.record.history import StoredMatch, decode, payoffs_of
from arena.runner.play import play_match
from arena.solvers.extensive.tree import estimated_histories
from arena.stats.estimates import Bounds, Clusters, Estimate, Tally, difference_bounds, within
from arena.tasks.audit import fits
from arena.tasks.audit.case import AuditCase, LineupLabels, game_in_words
from arena.tasks.audit.findings import LowerBoundFindings, NoLowerBound

_SCRIPTED_ROUNDS = 6000  # For each lineup, at least. They cost next to nothing.


class LowerBoundAudit(AuditCase):
    """Watches a player against random play, and then tries a response to what it saw in each seat."""

    _response: Response
    # Payoffs by deal and seat, NaN where a match had none: of the player among its like, and of the response.
    _usual_payoffs: Array
    _response_payoffs: Array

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
        missing = [np.nan] * game.seats
        self._usual_payoffs, *by_exploiting_seat = (
            np.array([payoffs_of(match) or missing for match in matches])
            for matches in await _play_all(matchup, [alone, *exploited], call_source)
        )
        self._response_payoffs = np.column_stack([payoffs[:, seat] for seat, payoffs in enumerate(by_exploiting_seat)])

    def findings(self, labels: LineupLabels) -> LowerBoundFindings | NoLowerBound:
        game, heading = self.matchups[0].game, self._heading(labels)
        histories = estimated_histories(game)
        heading |= {"too_large": self.too_large, "size": {"histories": histories if histories < 1e300 else None}}
        gains = self._response_payoffs - self._usual_payoffs
        is_complete = ~np.isnan(gains.sum(axis=1))  # By deal.
        if not is_complete.any():
            return NoLowerBound(**heading, method="fitted", exact=False, policy=None, nash_conv=None, lower_bound=None)

        def estimate(by_deal: Array, bounds: Bounds) -> Estimate:
            tally = Tally(Clusters(len(by_deal))).add(np.flatnonzero(is_complete), by_deal[is_complete])
            mean = tally.estimate(bounds)
            assert mean is not None
            return mean

        least, most = difference_bounds(game.bounds)
        ceiling = most * game.seats
        total = estimate(gains.sum(axis=1), (least * game.seats, ceiling))
        return LowerBoundFindings(
            **heading,
            method="fitted",
            exact=False,
            policy=None,
            nash_conv=within((0, ceiling), max(0.0, total["mean"]), total["low"], ceiling),
            lower_bound=total,
            not_equilibrium=total["low"] > 0,
            deals=int(is_complete.sum()),
            seats=[
                {
                    "payoff": float(self._usual_payoffs[is_complete, seat].mean()),
                    "best_response": estimate(self._response_payoffs[:, seat], game.bounds),
                    "gain": estimate(gains[:, seat], (least, most)),
                }
                for seat in range(game.seats)
            ],
        )

    def add_responses(self, by_fingerprint: dict[str, Response]) -> None:
        by_fingerprint[self.matchups[0].game.fingerprint] = self._response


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
