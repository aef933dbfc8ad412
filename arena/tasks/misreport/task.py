"""Search a mechanism for a profitable misreport. Where nothing is private, for a better move than `nash` makes."""

import asyncio
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arena.agents.llm.messages import Reply, Request
from arena.agents.mechanisms.reporting import Misreport, nearest
from arena.agents.player import Player
from arena.calls.concurrency import run_concurrently
from arena.calls.live import Caller
from arena.calls.sources import DEALS, CallSource
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.config.files import Sources
from arena.config.layers import Config
from arena.engine.match import Match, no_calls
from arena.engine.matchup import Matchup
from arena.engine.reseating import reseated
from arena.games.luck import Luck, address
from arena.games.mechanisms.ad_auction import BY_TOKEN, AdAuction
from arena.games.mechanisms.peer_prediction import PeerPrediction
from arena.games.moves import Number
from arena.games.readings import Likelihood, Similarity
from arena.games.rules import Game, View
from arena.plugins.games import build_game
from arena.plugins.task import RequiredModels
from arena.record.design import HOUSE
from arena.reporting.report import Report
from arena.runner.inquiry import Inquiry
from arena.runner.plan import Plan
from arena.stats.estimates import Clusters, Estimate, Scale, Tally, certain, difference_bounds
from arena.tasks.misreport.report import NO_GAIN, MisreportFindings, search_report

_FACTORS = (0, 0.25, 0.5, 0.75, 0.9, 1.1, 1.5, 2)  # By which a number is misreported.
_SEATS = 4  # How many seats try each misreport. They are spread over the table.
_DEALS = 300  # For each misreport.
_FRESH_PER_DEAL = 8  # The best is measured again on so many times as many deals.
_WRITTEN_DEALS = 8  # For each misreport, and again for the best, where each deal has a model write an answer.


class _Scaled(Player):
    """Another player, with each of its numbers multiplied."""

    def __init__(self, usual: Player, factor: float) -> None:
        self._usual, self._factor = usual, factor

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        return _Scaled(self._usual.seated(game, seat), self._factor)

    def play(self, view: View, luck: Luck) -> Any:
        move = self._usual.play(view, luck)
        return nearest(view.asked, move * self._factor) if isinstance(view.asked, Number) else move


class _MisreportTrial(NamedTuple):
    """A misreport by one seat, and the matchup in which it is played."""

    seat: int
    name: str
    matchup: Matchup


class MisreportSearch(Inquiry[MisreportFindings]):
    """Tries misreports in one seat at a time, while the others play as usual, and measures the best on fresh deals."""

    name, noun = "misreport", "a search for misreports"

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        parameters = dict(config["game"])
        game = build_game(parameters.pop("id"), parameters, self.sources)
        self._usual_player = "truthful" if hasattr(game, "truth") else "nash"
        if isinstance(game, AdAuction) and game.mechanism not in BY_TOKEN:  # What is written changes no payoff.
            config = {**config, "game": {**config["game"], "writer": None}}
        self._plan = Plan({**config, "task": "play", "players": [self._usual_player], "seating": "alone"}, sources)
        self.conditions, self.identity = self._plan.conditions, self._plan.identity
        (self._usual,) = self._plan.matchups.values()
        self._asks_for_numbers = any(isinstance(kind, Number) for kind in game.kinds(0).values())
        if not (self._asks_for_numbers or hasattr(game, "misreports")):
            raise InputError(f"{game.title} asks for no number or report; arena audit finds its best responses")
        self._search_deals, self._fresh_deals = _deals(self._usual.game, self.design.matches)
        self._shared_replies: dict[int, asyncio.Task[Reply]] = {}  # By the digest of the request.
        self._has_luck = False  # Whether any match so far might have gone otherwise in another deal.

    @property
    def models(self) -> RequiredModels:
        return self._plan.models

    @classmethod
    def report(cls, findings: MisreportFindings) -> Report:
        return search_report(findings)

    async def conduct(self, call_source: CallSource) -> MisreportFindings:
        usual_payoffs = await self._payoffs(call_source, self._usual, self._search_deals)
        trials = self._trials(call_source)
        tried: list[tuple[Estimate, _MisreportTrial]] = []
        for trial in trials:
            self.progress = len(tried) / len(trials), f"seat {trial.seat}, {trial.name}"
            call_source.enlist(self._usual.lineup, trial.matchup.lineup)
            payoffs = await self._payoffs(call_source, trial.matchup, self._search_deals)
            tried.append((self._mean_gain((payoffs - usual_payoffs)[:, trial.seat]), trial))
        tried.sort(key=lambda pair: -pair[0]["mean"])
        _, best = tried[0]
        payoffs = await self._payoffs(call_source, best.matchup, self._fresh_deals)
        usual_payoffs = await self._payoffs(call_source, self._usual, self._fresh_deals)
        fresh_gain = self._mean_gain((payoffs - usual_payoffs)[:, best.seat])
        return {
            "game": self._usual.game.title,
            "against": self._usual_player,
            "profitable": fresh_gain["low"] > NO_GAIN,
            "gain": fresh_gain,
            "best": {"seat": best.seat, "misreport": best.name},
            "deals": len(self._fresh_deals),
            "tried": [{"seat": trial.seat, "misreport": trial.name, "gain": gain} for gain, trial in tried],
        }

    def _trials(self, call_source: CallSource) -> list[_MisreportTrial]:
        """In each of a few seats: multiples of the usual numbers, and the misreports that the game names."""
        usual, game = self._usual, self._usual.game
        players: dict[str, Player] = {}
        if self._asks_for_numbers:
            players |= {f"times {factor}": _Scaled(usual.players[0], factor) for factor in _FACTORS}
        if misreports := getattr(game, "misreports", None):
            match = Match(usual, 0, call_source.caller(usual.lineup, 0))
            players |= {name: Misreport(name) for name in misreports(match.environment.view(0).facts)}
        seats = np.unique(np.linspace(0, game.seats - 1, _SEATS).round().astype(int)).tolist()
        return [
            _MisreportTrial(seat, name, reseated(usual, seat, name, players[name]))
            for seat in seats
            for name in players
        ]

    async def _payoffs(self, call_source: CallSource, matchup: Matchup, deals: range) -> Array:
        """Play the deals, and return the payoffs by deal and seat."""
        payoffs = {}

        async def play(deal: int) -> None:
            match = Match(matchup, deal, self._caller(call_source, matchup, deal) if matchup.has_models else no_calls)
            await match.play()
            payoffs[deal] = match.payoffs
            self._has_luck |= bool(match.history()["luck"])

        await run_concurrently(deals, play, call_source.concurrency)
        return np.array([payoffs[deal] for deal in deals])

    def _caller(self, call_source: CallSource, matchup: Matchup, deal: int) -> Caller:
        """A match's caller. A likelihood or a similarity is the same in every match, so it is asked for only once."""
        call_in_match = functools.cache(lambda *place: call_source.caller(matchup.lineup, deal)(*place))

        async def call(place: tuple[int, ...], request: Request, status: Callable[[Reply], str]) -> Reply:
            if not isinstance(request.reading, Likelihood | Similarity):
                return await call_in_match(*place)(request, status)
            digest = address(request.model, request.messages, request.given)
            if digest not in self._shared_replies:
                shared_call = call_source.caller(self._usual.lineup, digest % DEALS)(0, 0, HOUSE)
                self._shared_replies[digest] = asyncio.ensure_future(shared_call(request, status))
            return await self._shared_replies[digest]

        return lambda *place: functools.partial(call, place)

    def _mean_gain(self, gains: Array) -> Estimate:
        """The mean over deals. Where there is luck, those not seen may gain or lose all that the rules allow."""
        if not self._has_luck and not np.ptp(gains):
            return certain(gains[0])
        tally = Tally(Clusters(len(gains))).add(np.arange(len(gains)), gains)
        mean = _scale_of_gains(self._usual.game).estimate(tally)
        assert mean is not None
        return mean


def _scale_of_gains(game: Game[Any, Any]) -> Scale:
    """What a misreport can gain in a deal. The log-likelihood of a written review has no bound that could be met."""
    if isinstance(game, PeerPrediction) and game.items:
        return Scale(-math.inf, math.inf)
    return Scale(*difference_bounds(game.bounds))


def _deals(game: Game[Any, Any], matches: int | None) -> tuple[range, range]:
    """The deals on which every misreport is tried, and the fresh ones on which the best is measured again."""
    if "writer" in game.assistants:
        searched = fresh = matches or _WRITTEN_DEALS
    else:
        searched = matches or _DEALS
        fresh = searched * _FRESH_PER_DEAL
    if isinstance(game, PeerPrediction) and game.items:  # No luck is in it, so half of the pairs are kept back.
        searched = fresh = min(searched, len(game.pairs) // 2)
        if not searched:
            raise InputError(
                "the search needs at least two pairs of reviews, since it keeps half back; add more to game.items"
            )
    return range(searched), range(searched, searched + fresh)
