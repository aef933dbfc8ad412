"""Search a mechanism for a profitable misreport. Where nothing is private, for a better move than `nash` makes."""

import asyncio
import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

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
from arena.games.luck import Luck, address
from arena.games.mechanisms.ad_auction import BY_TOKEN, AdAuction
from arena.games.mechanisms.peer_prediction import PeerPrediction
from arena.games.moves import Number
from arena.games.readings import Likelihood, Similarity
from arena.games.rules import Game, View
from arena.plugins.games import build_game
from arena.plugins.task import RequiredModels
from arena.record.design import HOUSE, Lineup
from arena.reporting.report import Report
from arena.runner.inquiry import Findings, Inquiry
from arena.runner.plan import Plan
from arena.stats.estimates import Clusters, Estimate, Tally
from arena.tasks.misreport.report import contents

_FACTORS = (0, 0.25, 0.5, 0.75, 0.9, 1.1, 1.5, 2)
_SEATS = 4  # Spread over the table.
_DEALS, _FRESH = 300, 8  # For each misreport; and how many times as many for the best.
_WRITTEN = 8  # Where each deal has a model write an answer.


class _Scaled(Player):
    """Another player, with each of its numbers multiplied."""

    def __init__(self, usual: Player, factor: float) -> None:
        self._usual, self._factor = usual, factor

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        return _Scaled(self._usual.seated(game, seat), self._factor)

    def play(self, view: View, luck: Luck) -> Any:
        move = self._usual.play(view, luck)
        return nearest(view.asked, move * self._factor) if isinstance(view.asked, Number) else move


class MisreportSearch(Inquiry[Findings]):
    name, noun = "misreport", "a search for misreports"

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        parameters = dict(config["game"])
        game = build_game(parameters.pop("id"), parameters, self.sources)
        self._usual = "truthful" if hasattr(game, "truth") else "nash"
        if isinstance(game, AdAuction) and game.mechanism not in BY_TOKEN:  # What is written changes no payoff.
            config = {**config, "game": {**config["game"], "writer": None}}
        own = {"task": "play", "players": [self._usual], "seating": "alone"}
        self._plan = Plan({**config, **own}, sources)
        (self._matchup,) = self._plan.matchups.values()
        self._numeric = any(isinstance(kind, Number) for kind in game.kinds(0).values())
        if not (self._numeric or hasattr(game, "misreports")):
            raise InputError(f"{game.title} asks for no number or report; arena audit finds its best responses")
        game = self._matchup.game
        self._deals = self.design.matches or (_WRITTEN if "writer" in game.assistants else _DEALS)
        self._fresh = self._deals * (1 if "writer" in game.assistants else _FRESH)
        if isinstance(game, PeerPrediction) and game.items:  # No luck is in it, so half of the pairs are kept back.
            self._deals = self._fresh = min(self._deals, len(game.pairs) // 2)
            if not self._deals:
                raise InputError("the search needs at least two pairs of reviews")
        self._read: dict[int, asyncio.Task[Reply]] = {}
        self._seen = 0.0, 0.0  # The extremes of all gains so far.
        self.conditions, self.identity = self._plan.conditions, self._plan.identity

    @property
    def models(self) -> RequiredModels:
        return self._plan.models

    def _candidates(self, call_source: CallSource) -> Iterator[tuple[int, str, Player]]:
        matchup, game = self._matchup, self._matchup.game
        players: dict[str, Player] = {
            f"times {each}": _Scaled(matchup.players[0], each) for each in _FACTORS if self._numeric
        }
        if named := getattr(game, "misreports", None):
            match = Match(matchup, 0, call_source.caller(matchup.lineup, 0))
            players |= {name: Misreport(name) for name in named(match.environment.view(0).facts)}
        seats = np.unique(np.linspace(0, game.seats - 1, _SEATS).round().astype(int)).tolist()
        return ((seat, *each) for seat in seats for each in players.items())

    def _with(self, call_source: CallSource, seat: int, name: str, player: Player) -> Matchup:
        usual = self._matchup
        names, players = [*usual.lineup.players], [*usual.players]
        names[seat], players[seat] = name, player
        call_source.enlist(usual.lineup, lineup := Lineup(f"{address(usual.lineup.key, seat, name):016x}", (*names,)))
        return dataclasses.replace(usual, lineup=lineup, players=(*players,))

    def _caller(self, call_source: CallSource, matchup: Matchup, deal: int) -> Caller:
        """A likelihood or a similarity is the same in every match, so it is asked for once."""
        own = functools.cache(lambda *place: call_source.caller(matchup.lineup, deal)(*place))

        async def call(place: tuple[int, ...], request: Request, status: Callable[[Reply], str]) -> Reply:
            if not isinstance(request.reading, Likelihood | Similarity):
                return await own(*place)(request, status)
            if (key := address(request.model, request.messages, request.given)) not in self._read:
                once = call_source.caller(self._matchup.lineup, key % DEALS)(0, 0, HOUSE)
                self._read[key] = asyncio.ensure_future(once(request, status))
            return await self._read[key]

        return lambda *place: functools.partial(call, place)

    async def _payoffs(self, call_source: CallSource, matchup: Matchup, deals: range) -> Array:
        found = {}

        async def play(deal: int) -> None:
            match = Match(matchup, deal, self._caller(call_source, matchup, deal) if matchup.has_models else no_calls)
            await match.play()
            found[deal] = match.payoffs

        await run_concurrently(deals, play, call_source.concurrency)
        return np.array([found[deal] for deal in deals])

    def _estimate(self, gains: Array) -> Estimate:
        """Luck that wasn't seen is allowed to reach as far as any misreport has."""
        self._seen = min(self._seen[0], gains.min()), max(self._seen[1], gains.max())
        found = Tally(Clusters(len(gains))).add(np.arange(len(gains)), gains).estimate(self._seen)
        assert found is not None
        return found

    @classmethod
    def report(cls, findings: Findings) -> Report:
        return contents(findings)

    async def conduct(self, call_source: CallSource) -> Findings:
        deals, tried = range(self._deals), list[tuple[Estimate, int, str, Matchup]]()
        usual, candidates = await self._payoffs(call_source, self._matchup, deals), [*self._candidates(call_source)]
        for seat, name, player in candidates:
            self.progress = len(tried) / len(candidates), f"seat {seat}, {name}"
            paid = await self._payoffs(call_source, matchup := self._with(call_source, seat, name, player), deals)
            tried.append((self._estimate((paid - usual)[:, seat]), seat, name, matchup))
        tried.sort(key=lambda each: -each[0]["mean"])
        _, seat, name, matchup = tried[0]
        fresh = range(self._deals, self._deals + self._fresh)
        gain = self._estimate(
            (await self._payoffs(call_source, matchup, fresh) - await self._payoffs(call_source, self._matchup, fresh))[
                :, seat
            ]
        )
        return {
            "game": matchup.game.title,
            "against": self._usual,
            "profitable": gain["low"] > 1e-9,
            "gain": gain,
            "best": {"seat": seat, "misreport": name},
            "deals": len(fresh),
            "tried": [{"seat": seat, "misreport": name, "gain": own} for own, seat, name, _ in tried],
        }
