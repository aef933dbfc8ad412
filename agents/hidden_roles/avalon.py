"""Rules of thumb for each role in Avalon.

The good weigh every way in which evil could be seated by the fail cards and the votes. Evil gets one of its own on each
team, and fails no more cards than it must. The Assassin names whoever voted most as if they knew.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.agents.player import Player
from arena.common.arrays import Array
from arena.games.hidden_roles.avalon import PROPOSALS, Avalon, members
from arena.games.luck import Luck
from arena.games.narration.game import Seen
from arena.games.rules import View

_HOLDS_BACK = 0.15  # How often evil is thought to let a quest succeed.
_TELLING = 1.3  # How much likelier evil is thought to vote for its own ends than against them.
_FEIGNS = 0.3  # How often Merlin votes as a servant would.


class AvalonPlayer(Player):
    """What `rule_based` is in Avalon. A world is one way in which evil could be seated: true at each evil place."""

    def __init__(self, game: Avalon) -> None:
        self._game = game
        self._events_read = 0
        seatings = itertools.combinations(range(game.size), game.few)
        self._worlds = np.array([[place in evil for place in range(game.size)] for evil in seatings])
        self._likelihoods = np.ones(len(self._worlds))  # How well each world fits what everyone has seen.
        self._team: list[int] = []
        self._insight = np.zeros(game.size)  # How often each place voted as if it knew.

    def play(self, view: View, luck: Luck) -> Any:
        facts: Seen = view.facts
        assert view.asked is not None
        assert facts.question is not None
        self._listen(facts)
        me, places = facts.place, range(self._game.size)
        kind, _, about = facts.question
        beliefs = self._beliefs(facts, kind, luck)
        suspicion = beliefs @ self._worlds
        match kind:
            case "propose":
                _, size, _ = about
                teams = [team for team in itertools.combinations(places, size) if me in team]
                odds = self._odds_clean(beliefs, teams)
                team = luck.choice([*itertools.compress(teams, odds >= odds.max() - 1e-9)])
                return [int(place in team) for place in places]
            case "vote":
                _, size, attempt, team = about
                if facts.briefing.role in self._game.hidden:
                    return int(not {me, *facts.briefing.shown}.isdisjoint(team))
                best_odds = self._odds_clean(beliefs, [*itertools.combinations(places, size)]).max()
                return int(attempt == PROPOSALS or self._odds_clean(beliefs, [team])[0] >= 0.5 * best_odds)
            case "card":
                allies = [place for place in self._team if place == me or place in facts.briefing.shown]
                return int(me in allies[: self._fails_needed(about)])
            case "assassinate":
                return max(luck.shuffled(view.asked.options or ()), key=lambda place: self._insight[place])
            case "poll":
                return [round(100 * share) for place, share in enumerate(suspicion) if place != me]
        suspect = int(np.argmax(suspicion - (np.arange(self._game.size) == me)))
        return f"I suspect {self._game.names[suspect]}."[: self._game.talk_limit] if suspicion[suspect] > 0.55 else ""

    def _beliefs(self, facts: Seen, kind: str, luck: Luck) -> Array:
        """The probability of each world. A player that feigns leaves out what its role was shown."""
        role, shown = facts.briefing
        weights = self._likelihoods * ~self._worlds[:, facts.place]
        merlin_feigns = role == "merlin" and (kind == "say" or (kind == "vote" and luck.random() < _FEIGNS))
        if role not in self._game.hidden and not merlin_feigns:
            evil_shown = len(shown) - 1 if role == "percival" else len(shown)
            weights = weights * (self._worlds[:, list(shown)].sum(axis=1) == evil_shown)
        return np.asarray(weights / weights.sum() if weights.any() else self._likelihoods / self._likelihoods.sum())

    def _odds_clean(self, beliefs: Array, teams: Sequence[Sequence[int]]) -> Array:
        """For each team, the probability that nobody on it is evil."""
        return np.asarray(beliefs @ ~self._worlds[:, np.array(teams)].any(axis=2))

    def _fails_needed(self, quest: int) -> int:
        return self._game.quests[quest - 1][1]

    def _listen(self, facts: Seen) -> None:
        allies = {facts.place, *facts.briefing.shown}
        for kind, _, what in facts.events[self._events_read :]:
            if kind == "propose":
                self._team = list(members(what))
            elif kind == "vote":
                approves = np.array([vote for _, vote in what], bool)
                tainted = self._worlds[:, self._team].any(axis=1, keepdims=True)
                self._likelihoods = self._likelihoods * _TELLING ** (self._worlds & (approves == tainted)).sum(axis=1)
                self._likelihoods /= self._likelihoods.max()
                self._insight += approves == allies.isdisjoint(self._team)
            elif kind == "quest":
                quest, _, _, fails = what
                evil_aboard = self._worlds[:, self._team].sum(axis=1)
                held_back = (evil_aboard >= self._fails_needed(quest)) & (not fails)
                self._likelihoods = self._likelihoods * (evil_aboard >= fails) * np.where(held_back, _HOLDS_BACK, 1)
        self._events_read = len(facts.events)
