"""Rules of thumb for each role in Avalon.

The good weigh every way in which evil could be seated by the fail cards and the votes. Evil gets one of its own on each
team, and fails no more cards than it must. The Assassin names whoever voted most as if they knew.
"""

import itertools
from typing import Any

import numpy as np

from arena.agents.player import Player
from arena.games.hidden_roles.avalon import PROPOSALS, Avalon, members
from arena.games.luck import Luck
from arena.games.narration.game import Seen
from arena.games.rules import View

_HOLDS_BACK = 0.15  # How often evil is thought to let a quest succeed.
_TELLING = 1.3  # How much likelier evil is thought to vote for its own ends than against them.
_FEIGNS = 0.3  # How often Merlin votes as a servant would.


class AvalonPlayer(Player):
    def __init__(self, game: Avalon) -> None:
        self._game, self._read = game, 0
        places = range(game.size)
        self._worlds = np.array(
            [[place in evil for place in places] for evil in itertools.combinations(places, game.few)]
        )
        self._public = np.ones(len(self._worlds))  # How well each fits what everyone has seen.
        self._team: list[int] = []
        self._insight = np.zeros(game.size)  # How often each place voted as if it knew.

    def play(self, view: View, luck: Luck) -> Any:
        facts: Seen = view.facts
        assert view.asked is not None
        assert facts.question is not None
        self._listen(facts)
        me, (role, shown), (kind, _, about) = facts.place, facts.briefing, facts.question
        evil = role in self._game.hidden
        servant = self._public * ~self._worlds[:, me]
        feigning = evil or (role == "merlin" and (kind == "say" or (kind == "vote" and luck.random() < _FEIGNS)))
        weights = servant if feigning else servant * self._fits(facts)
        weights = weights / weights.sum() if weights.any() else self._public / self._public.sum()
        suspicion = weights @ self._worlds
        match kind:
            case "propose":
                teams = [team for team in itertools.combinations(range(self._game.size), about[1]) if me in team]
                odds = self._clean(weights, teams)
                team = luck.choice([team for team, own in zip(teams, odds, strict=True) if own >= odds.max() - 1e-9])
                return [int(place in team) for place in range(self._game.size)]
            case "vote" if evil:
                return int(not {me, *shown}.isdisjoint(about[3]))
            case "vote":
                teams = list(itertools.combinations(range(self._game.size), about[1]))
                return int(
                    about[2] == PROPOSALS
                    or self._clean(weights, [about[3]])[0] >= 0.5 * self._clean(weights, teams).max()
                )
            case "card":
                allies = [place for place in self._team if place == me or place in shown]
                return int(me in allies[: self._game.quests[about - 1][1]])
            case "assassinate":
                return max(luck.shuffled(view.asked.options or ()), key=lambda place: self._insight[place])
            case "poll":
                return [round(100 * share) for place, share in enumerate(suspicion) if place != me]
        suspect = int(np.argmax(suspicion - (np.arange(self._game.size) == me)))
        return (f"I suspect {self._game.names[suspect]}." * bool(suspicion[suspect] > 0.55))[: self._game.talk_limit]

    def _fits(self, facts: Seen) -> Any:
        role, shown = facts.briefing
        evil = self._worlds[:, list(shown)].sum(axis=1)
        return evil == (len(shown) - 1 if role == "percival" else len(shown))

    def _clean(self, weights: Any, teams: Any) -> Any:
        return weights @ ~self._worlds[:, np.array(teams)].any(axis=2)

    def _listen(self, facts: Seen) -> None:
        allies = {facts.place, *facts.briefing.shown}
        for kind, _, what in facts.events[self._read :]:
            if kind == "propose":
                self._team = list(members(what))
            elif kind == "vote":
                approves = np.array([vote for _, vote in what], bool)
                tainted = self._worlds[:, self._team].any(axis=1, keepdims=True)
                self._public = self._public * _TELLING ** (self._worlds & (approves == tainted)).sum(axis=1)
                self._public /= self._public.max()
                self._insight += approves == allies.isdisjoint(self._team)
            elif kind == "quest":
                aboard = self._worlds[:, self._team].sum(axis=1)
                quiet = (aboard >= self._game.quests[what[0] - 1][1]) & (not what[3])
                self._public = self._public * (aboard >= what[3]) * np.where(quiet, _HOLDS_BACK, 1)
        self._read = len(facts.events)
