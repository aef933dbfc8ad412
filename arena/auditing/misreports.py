"""Search a mechanism for a profitable misreport. Where nothing is private, for a better move than `nash` makes."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.agents.player import Player
from arena.agents.theory.reporting import Misreport, nearest
from arena.config.games import build_game
from arena.config.layers import Config
from arena.games.errors import InputError
from arena.games.luck import Luck, address
from arena.games.moves import Number
from arena.games.rules import Game, View
from arena.record.design import Lineup
from arena.running.desks import Desk
from arena.running.fixture import Fixture
from arena.running.inquiry import Findings, Inquiry
from arena.running.lanes import in_lanes
from arena.running.match import Match, no_calls
from arena.running.plan import Plan
from arena.running.setup import Cast
from arena.stats.estimates import Array, Clusters, Estimate, Tally, difference_bounds

_FACTORS = (0, 0.25, 0.5, 0.75, 0.9, 1.1, 1.5, 2)
_SEATS = 4  # Spread over the table.
_DEALS, _FRESH = 300, 8  # For each misreport; and how many times as many for the best.


class _Scaled(Player):
    """Another player, with each of its numbers multiplied."""

    def __init__(self, usual: Player, factor: float) -> None:
        self._usual, self._factor = usual, factor

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        return _Scaled(self._usual.seated(game, seat), self._factor)

    def play(self, view: View, luck: Luck) -> Any:
        move = self._usual.play(view, luck)
        return nearest(view.asked, move * self._factor) if isinstance(view.asked, Number) else move


class MisreportSearch(Inquiry):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        parameters = dict(config["game"])
        game = build_game(parameters.pop("id"), parameters, self.sources)
        self._usual = "truthful" if hasattr(game, "truth") else "nash"
        own = {"task": "play", "players": [self._usual], "seating": "alone", "files": self.sources.texts}
        self._plan = Plan({**config, **own})
        (self._fixture,) = self._plan.fixtures.values()
        self._numeric = any(isinstance(kind, Number) for kind in game.kinds(0).values())
        if not (self._numeric or hasattr(game, "misreports")):
            raise InputError(f"{game.title} asks for no number or report; arena audit finds its best responses")
        self._deals = self.design.matches or (self._fixture.matches if game.assistants else _DEALS)
        self.conditions, self.identity = self._plan.conditions, self._plan.identity

    @property
    def models(self) -> Cast:
        return self._plan.models

    def _candidates(self, desk: Desk) -> Iterator[tuple[int, str, Player]]:
        fixture, game = self._fixture, self._fixture.game
        players: dict[str, Player] = {
            f"times {each}": _Scaled(fixture.players[0], each) for each in _FACTORS if self._numeric
        }
        if named := getattr(game, "misreports", None):
            match = Match(fixture, 0, desk.caller(fixture.lineup, 0))
            players |= {name: Misreport(name) for name in named(match.environment.view(0).facts)}
        seats = np.unique(np.linspace(0, game.seats - 1, _SEATS).round().astype(int)).tolist()
        return ((seat, *each) for seat in seats for each in players.items())

    def _with(self, desk: Desk, seat: int, name: str, player: Player) -> Fixture:
        usual = self._fixture
        names, players = [*usual.lineup.players], [*usual.players]
        names[seat], players[seat] = name, player
        desk.enlist(usual.lineup, lineup := Lineup(f"{address(usual.lineup.key, seat, name):016x}", (*names,)))
        return dataclasses.replace(usual, lineup=lineup, players=(*players,))

    async def _payoffs(self, desk: Desk, fixture: Fixture, deals: range) -> Array:
        found = {}

        async def play(deal: int) -> None:
            match = Match(fixture, deal, desk.caller(fixture.lineup, deal) if fixture.has_models else no_calls)
            await match.play()
            found[deal] = match.payoffs

        await in_lanes(deals, play, desk.lanes)
        return np.array([found[deal] for deal in deals])

    def _estimate(self, gains: Array) -> Estimate:
        tally = Tally(Clusters(len(gains))).add(np.arange(len(gains)), gains)
        found = tally.estimate(difference_bounds(self._fixture.game.bounds))
        assert found is not None
        return found

    async def conduct(self, desk: Desk) -> Findings:
        deals, tried = range(self._deals), list[tuple[Estimate, int, str, Fixture]]()
        usual, candidates = await self._payoffs(desk, self._fixture, deals), [*self._candidates(desk)]
        for seat, name, player in candidates:
            self.progress = len(tried) / len(candidates), f"seat {seat}, {name}"
            paid = await self._payoffs(desk, fixture := self._with(desk, seat, name, player), deals)
            tried.append((self._estimate((paid - usual)[:, seat]), seat, name, fixture))
        tried.sort(key=lambda each: -each[0]["mean"])
        _, seat, name, fixture = tried[0]
        fresh = range(deals.stop, deals.stop * (1 + (1 if fixture.has_models else _FRESH)))
        gain = self._estimate(
            (await self._payoffs(desk, fixture, fresh) - await self._payoffs(desk, self._fixture, fresh))[:, seat]
        )
        return {
            "game": fixture.game.title,
            "against": self._usual,
            "profitable": gain["low"] > 1e-9,
            "gain": gain,
            "best": {"seat": seat, "misreport": name},
            "deals": len(fresh),
            "tried": [{"seat": seat, "misreport": name, "gain": own} for own, seat, name, _ in tried],
        }
