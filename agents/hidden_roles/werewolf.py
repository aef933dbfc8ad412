"""Rules of thumb for each role in Werewolf.

The seer speaks once it has found a wolf, or from the second day. The village follows whoever claims to be the seer
unless it knows better, and otherwise votes as one. The wolves kill that player, and claim to be the seer if it accuses
them.
"""

from collections.abc import Sequence
from typing import Any

from arena.agents.player import Player
from arena.games.hidden_roles.talk import claims
from arena.games.hidden_roles.werewolf import Werewolf
from arena.games.luck import Luck
from arena.games.narration.game import Seen
from arena.games.rules import View

_SURE = 100.0  # The suspicion of what is known.


class WerewolfPlayer(Player):
    def __init__(self, game: Werewolf) -> None:
        self._game, self._read = game, 0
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
        me, wolf, kind = facts.place, facts.briefing.role == "wolf", facts.question.kind
        others = [place for place in self._alive if place != me]
        match kind:
            case "say":
                return self._speech(facts, others, luck)[: self._game.talk_limit]
            case "whisper":
                return ""
            case "bid":
                return 4 if self._has_news(facts) else 1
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
                return self._top([place for place in options if place not in self._known] or options, luck)
            case "shield":
                return seers[0] if seers else me
            case "heal":
                return options[0]
            case "poison" | "shoot":
                suspect = self._top(options, luck) if options else None
                return suspect if suspect is not None and self._suspicion(suspect) >= 5 else self._game.size
        return self._top([place for place in options if not (wolf and self._known.get(place))] or options, luck, wolf)

    def _listen(self, facts: Seen) -> None:
        if not self._read:
            self._known = {facts.place: facts.briefing.role == "wolf", **dict.fromkeys(facts.briefing.shown, True)}
        for kind, who, what in facts.events[self._read :]:
            if kind == "say" and what:
                said = claims(what, self._game.names)
                if ("seer", True) in said.roles:
                    self._seers.setdefault(who, {}).update(
                        dict.fromkeys(said.defended, False) | dict.fromkeys(said.accused, True)
                    )
                for place in said.accused:
                    self._pressure[place] += 0.3
            elif kind in ("dawn", "exile", "shoot"):
                gone = [what] if kind == "shoot" else what
                self._alive = [place for place in self._alive if place not in gone]
                self._known |= dict.fromkeys(gone if kind == "dawn" and not self._game.witch else (), False)
            elif kind == "day":
                self._day, self._pressure = self._day + 1, [0.0] * self._game.size
            elif kind in ("vision", "attacked", "reveal"):
                self._known[who] = what == "wolf" if kind == "reveal" else bool(what)
        self._read, self._role, self._me = len(facts.events), facts.briefing.role, facts.place

    def _lies(self, seer: int) -> bool:
        """A claim is false if it contradicts what this seat knows, or if the true seer is known."""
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

    def _top(self, places: Sequence[int], luck: Luck, wolf: bool = False) -> int:
        """A wolf goes with the crowd, and against any seer."""
        scores = [
            self._pressure[place] + 2 * (place in self._seers) if wolf else self._suspicion(place) for place in places
        ]
        most = max(scores)
        return luck.choice([place for place, score in zip(places, scores, strict=True) if score == most])

    def _has_news(self, facts: Seen) -> bool:
        if facts.briefing.role == "wolf":
            accused = any(seen.get(facts.place) for seen in self._seers.values())
            return accused and not any(self._known.get(seer) for seer in self._seers)
        visions = {place: wolf for place, wolf in self._known.items() if place in self._alive and place != facts.place}
        untold = visions.items() - self._seers.get(facts.place, {}).items()
        return (
            facts.briefing.role == "seer"
            and bool(untold)
            and (any(visions.values()) or self._day > 1 or bool(self._seers))
        )

    def _speech(self, facts: Seen, others: list[int], luck: Luck) -> str:
        names, wolf = self._game.names, facts.briefing.role == "wolf"
        if self._has_news(facts):
            seen = (
                dict.fromkeys(self._seers, True)
                if wolf
                else {each: self._known[each] for each in others if each in self._known}
            )
            return "I am the seer. " + " ".join(
                f"{names[place]} is {'' if is_wolf else 'not '}a wolf." for place, is_wolf in seen.items()
            )
        if facts.place in self._seers:  # It would pass for a vision.
            return ""
        return (
            "I suspect "
            f"{names[self._top([place for place in others if not (wolf and self._known.get(place))], luck, wolf)]}."
        )

    def _beliefs(self, others: list[int]) -> list[int]:
        weights = [2.0 ** max(-30, min(30, self._suspicion(place))) for place in others]
        prior = self._game.pack / (self._game.size - 1)
        return [round(100 * weight * prior / (weight * prior + 1 - prior)) for weight in weights]
