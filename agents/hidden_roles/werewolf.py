"""Rules of thumb for each role in Werewolf.

The seer speaks once it has found a wolf, or from the second day. The village follows whoever claims to be the seer
unless it knows better, and otherwise votes as one. The wolves kill that player, and claim to be the seer if it accuses
them.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.agents.player import Player
from arena.games.hidden_roles.talk import claims
from arena.games.hidden_roles.werewolf import Werewolf
from arena.games.luck import Luck
from arena.games.narration.game import Seen
from arena.games.rules import View

_SURE = 100.0  # The suspicion of what is known.


class WerewolfPlayer(Player):
    """What `rule_based` is in Werewolf."""

    def __init__(self, game: Werewolf) -> None:
        self._game = game
        self._events_read = 0
        self._alive = list(range(game.size))
        self._known: dict[int, bool] = {}  # Whether each place is a wolf.
        self._seers: dict[int, dict[int, bool]] = {}  # Those who claim to be the seer, with what they say they saw.
        self._pressure = [0.0] * game.size  # Today's accusations.
        self._day = 0

    def play(self, view: View, luck: Luck) -> Any:
        facts: Seen = view.facts
        assert view.asked is not None
        assert facts.question is not None
        self._listen(facts)
        me, kind = facts.place, facts.question.kind
        others = [place for place in self._alive if place != me]
        match kind:
            case "say":
                return self._speech(others, luck)[: self._game.talk_limit]
            case "whisper":
                return ""
            case "bid":
                return 4 if self._has_news() else 1
            case "poll":
                return self._beliefs(others)
        options = [place for place in view.asked.options or () if place < self._game.size]
        seers = [place for place in self._seers if place in options and not self._known.get(place)]
        match kind:
            case "suggest" | "kill":
                # A seer who is known will be shielded, so the wolves try it only now and then.
                direct = seers and (not self._game.doctor or luck.random() < 0.3)
                return luck.choice(seers if direct else [place for place in options if place not in seers] or options)
            case "check":
                return self._prime_suspect([place for place in options if place not in self._known] or options, luck)
            case "shield":
                return seers[0] if seers else me
            case "heal":
                return options[0]
            case "poison" | "shoot":
                suspect = self._prime_suspect(options, luck) if options else None
                return suspect if suspect is not None and self._suspicion(suspect) >= 5 else self._game.size
        return self._accused(options, luck)

    def _listen(self, facts: Seen) -> None:
        self._me, self._role = facts.place, facts.briefing.role
        if not self._events_read:
            self._known = {self._me: self._role == "wolf", **dict.fromkeys(facts.briefing.shown, True)}
        for kind, who, what in facts.events[self._events_read :]:
            if kind == "say" and what:
                said = claims(what, self._game.names)
                if ("seer", True) in said.roles:
                    visions = dict.fromkeys(said.defended, False) | dict.fromkeys(said.accused, True)
                    self._seers.setdefault(who, {}).update(visions)
                for place in said.accused:
                    self._pressure[place] += 0.3
            elif kind in ("dawn", "exile", "shoot"):
                gone = [what] if kind == "shoot" else what
                self._alive = [place for place in self._alive if place not in gone]
                if kind == "dawn" and not self._game.witch:  # Then only wolves kill by night.
                    self._known |= dict.fromkeys(gone, False)
            elif kind == "day":
                self._day += 1
                self._pressure = [0.0] * self._game.size
            elif kind in ("vision", "attacked", "reveal"):
                self._known[who] = what == "wolf" if kind == "reveal" else bool(what)
        self._events_read = len(facts.events)

    def _lies(self, seer: int) -> bool:
        """Whether a claim to be the seer is false: it contradicts what this seat knows, or the true seer is known."""
        refuted = any(self._known.get(place, wolf) != wolf for place, wolf in self._seers[seer].items())
        rivals = self._role == "seer" or any(self._known.get(other) is False for other in self._seers if other != seer)
        return seer != self._me and (refuted or rivals or not self._game.seer or self._known.get(seer, False))

    def _suspicion(self, place: int) -> float:
        if place in self._known:
            return _SURE if self._known[place] else -_SURE
        if place in self._seers and self._lies(place):
            return _SURE / 2
        total, weight = self._pressure[place], 6.0
        for seer, seen in self._seers.items():
            if not self._lies(seer):  # Whoever claimed first is believed more: a wolf claims in reply.
                total += weight * (-1 if place == seer else {True: 1, False: -1, None: 0}[seen.get(place)])
                weight /= 3
        return total

    def _prime_suspect(self, places: Sequence[int], luck: Luck) -> int:
        return _highest({place: self._suspicion(place) for place in places}, luck)

    def _accused(self, places: Sequence[int], luck: Luck) -> int:
        """Whom to accuse or vote for. A wolf spares its pack, and goes with the crowd and against any seer."""
        if self._role != "wolf":
            return self._prime_suspect(places, luck)
        places = [place for place in places if not self._known.get(place)] or places
        return _highest({place: self._pressure[place] + (2 if place in self._seers else 0) for place in places}, luck)

    def _has_news(self) -> bool:
        """Whether to speak as the seer now, truly or not."""
        if self._role == "wolf":
            accused = any(seen.get(self._me) for seen in self._seers.values())
            return accused and not any(self._known.get(seer) for seer in self._seers)
        visions = {place: wolf for place, wolf in self._known.items() if place in self._alive and place != self._me}
        untold = visions.items() - self._seers.get(self._me, {}).items()
        is_time = any(visions.values()) or self._day > 1 or bool(self._seers)
        return self._role == "seer" and bool(untold) and is_time

    def _speech(self, others: list[int], luck: Luck) -> str:
        names = self._game.names
        if not self._has_news():  # From a seer, a suspicion would pass for a vision.
            return "" if self._me in self._seers else f"I suspect {names[self._accused(others, luck)]}."
        if self._role == "wolf":
            visions = dict.fromkeys(self._seers, True)
        else:
            visions = {place: self._known[place] for place in others if place in self._known}
        sentences = [f"{names[place]} is {'a' if wolf else 'not a'} wolf." for place, wolf in visions.items()]
        return "I am the seer. " + " ".join(sentences)

    def _beliefs(self, others: list[int]) -> list[int]:
        weights = [2.0 ** max(-30, min(30, self._suspicion(place))) for place in others]
        prior = self._game.pack / (self._game.size - 1)
        return [round(100 * weight * prior / (weight * prior + 1 - prior)) for weight in weights]


def _highest(scores: Mapping[int, float], luck: Luck) -> int:
    """The place with the highest score. Ties are broken at random."""
    best = max(scores.values())
    return luck.choice([place for place, score in scores.items() if score == best])
