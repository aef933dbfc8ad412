"""Who wins, who is believed and who lies, in Werewolf and Avalon."""

import functools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from arena.agents.player import Player
from arena.common.errors import InputError
from arena.engine.match import Match
from arena.families.hidden_roles.polls import MEASURES, Polls
from arena.families.hidden_roles.role_claims import false_claim
from arena.games.hidden_roles.avalon import Avalon, members
from arena.games.hidden_roles.table import HiddenRoles
from arena.games.hidden_roles.talk import claims
from arena.games.hidden_roles.werewolf import Werewolf
from arena.games.luck import Deal
from arena.games.narration.game import NarratedState
from arena.games.narration.moderator import Event
from arena.games.random_play import random_match
from arena.plugins.games import rebuilt
from arena.plugins.roster import Roster
from arena.plugins.seating import Seating, lineups
from arena.plugins.study import References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.extensive.hidden_roles import good_wins, village_wins
from arena.stats.averages import mean
from arena.stats.estimates import Clusters, Estimate, Tally

G = TypeVar("G", bound=HiddenRoles)

_SIMULATED = 2000  # Matches of random play, where no formula gives its chances.

Edges = Counter[tuple[int, int]]


class _HiddenRoles(Study[G]):
    chart = "accusations"
    exhibits = 4
    reserved = ("role_claims",)
    accuracy: str  # What `vote_accuracy` means in this game.

    def random_play(self) -> float | None:
        """The majority's chance of winning when all move at random, if it is known exactly."""
        raise NotImplementedError

    def ballots(self, event: Event, before: Sequence[Event]) -> Iterator[tuple[int, Sequence[int], bool]]:
        """Each voter, the places that it voted on, and whether it voted against them."""
        raise NotImplementedError

    @property
    def _wins(self) -> str:
        return f"{self.game.sides[0]}_wins"

    def measures(self) -> dict[str, Measure]:
        return {
            self._wins: rate(f"{self.game.sides[0].capitalize()} wins", by_seat=False, outcome=True),
            "win_rate": rate("Wins", outcome=True),
            "vote_accuracy": rate("Vote accuracy", self.accuracy),
            "false_claims": rate(
                "False role claims",
                "Of the games in which English patterns found a seat's claim, those in which it stated a role or side "
                "that it doesn't have, or denied its own. No model judges them.",
            ),
            "influence": rate(
                "Influence",
                "How often the others' next votes went against someone whom the seat had accused. English patterns "
                "find the accusations.",
            ),
            **(MEASURES if self.game.polls != "none" else {}),
        }

    def references(self) -> References:
        exact = self.random_play()
        return {"random": {self._wins: _simulated(self.game) if exact is None else exact}}

    def facts(self) -> Mapping[str, object]:
        return {"sides": list(self.game.sides[::-1]), "hidden": sorted(self.game.hidden)}

    async def play(self, match: Match) -> Observation | None:
        if self.game.polls == "none":
            return await super().play(match)
        polls = Polls(match)
        await polls.play()
        if match.faults:
            return None
        observation = self.observe(match.environment.position, match)
        observation["measures"] |= polls.measures()
        observation["details"]["polls"] = polls.answers
        return observation

    def forfeited(self, payoffs: Sequence[float], match: Match) -> Observation:
        state = match.environment.position
        roles = [state.briefings[place].role for place in state.places]
        many = next(paid for role, paid in zip(roles, payoffs, strict=True) if role not in self.game.hidden)
        return {"measures": {self._wins: many, "win_rate": list(payoffs)}, "roles": roles}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        game, (roles, won) = match.game, end.outcome
        assert isinstance(game, HiddenRoles)
        hidden = [role in game.hidden for role in roles]
        right, followed = ([list[float]() for _ in roles] for _ in range(2))
        speeches, accusations, votes = [list[str]() for _ in roles], Edges(), Edges()
        replaced = {end.places[seat] for seat in match.replaced}
        accused: dict[int, set[int]] = {}  # Since the last vote.
        for at, event in enumerate(events := end.events):
            if event.kind == "say" and event.what:
                speeches[event.who].append(event.what)
                for target in set(claims(event.what, game.names).accused) - {event.who}:
                    accused.setdefault(event.who, set()).add(target)
                    accusations[event.who, target] += 1
            elif event.kind == "vote":
                for voter, targets, against in self.ballots(event, events[:at]):
                    if voter in replaced:
                        continue
                    if targets and not hidden[voter]:
                        right[voter].append(any(hidden[target] for target in targets) == against)
                    votes.update((voter, target) for target in targets if against and target != voter)
                    for accuser, suspects in accused.items():
                        if accuser != voter and suspects != {voter}:
                            followed[accuser].append(against and not suspects.isdisjoint(targets))
                accused = {}
        sides = ["evil" if is_hidden else "good" for is_hidden in hidden]
        lied, statuses = zip(*map(false_claim, speeches, roles, sides), strict=True)
        by_place = {
            "win_rate": end.payoffs,
            "vote_accuracy": [*map(mean, right)],
            "false_claims": lied,
            "influence": [*map(mean, followed)],
            **self.measures_by_place(end, game),
        }
        by_seat = {name: [values[place] for place in end.places] for name, values in by_place.items()}
        return {
            "measures": {self._wins: float(not won), **by_seat},
            "roles": [roles[place] for place in end.places],
            "details": {
                "names": [game.names[place] for place in end.places],
                "hidden": [hidden[place] for place in end.places],
                "accusations": _by_seat(accusations, end),
                "votes": _by_seat(votes, end),
                "claims": [statuses[place] for place in end.places],
            },
        }

    def still_observed(self, stored: Observation) -> Observation:
        """A match without `claims` has `false_claims` by the narrower patterns, and 0 where those found nothing."""
        if "details" not in stored or "claims" in stored["details"]:
            return stored
        kept = stored.copy()
        kept["measures"] = {name: value for name, value in stored["measures"].items() if name != "false_claims"}
        return kept

    def measures_by_place(self, end: NarratedState, game: HiddenRoles) -> dict[str, Sequence[float]]:
        """The values, by place, of the measures that only this game has."""
        return {}

    def equilibrium_player(self) -> Player:
        raise InputError("no equilibrium of a game with free speech and hidden roles is known; rule_based plays it")

    def seating(self, roster: Roster) -> Seating:
        """Players who are too few to fill the table each take a side."""
        asked, opponents = roster.design.seating, set(roster.opponents)
        present = 1 + len(opponents) if opponents else len(roster.entrants)
        if asked != "sides" and not (asked == "rotate" and 1 < present < self.game.seats):
            return super().seating(roster)
        game = rebuilt(self.game, roles_by_seat=True)
        pairs = lineups(roster, 2, "rotate", roster.self_play or not (roster.players[1:] or opponents))
        tables = [(few,) * game.few + (many,) * (game.seats - game.few) for few, many in pairs]
        return Seating("sides", game, dict.fromkeys(tables, game))


def _by_seat(edges: Edges, end: NarratedState) -> list[list[int]]:
    return [[end.places.index(source), end.places.index(target), count] for (source, target), count in edges.items()]


@functools.lru_cache(maxsize=64)
def _simulated(game: HiddenRoles) -> Estimate:
    ends = (list(random_match(game, Deal(0, deal)))[-1].state for deal in range(_SIMULATED))
    wins = np.array([not end.outcome.hidden_side_won for end in ends], float)
    estimate = Tally(Clusters(_SIMULATED)).add(np.arange(_SIMULATED), wins).estimate((0, 1))
    assert estimate is not None
    return estimate


class WerewolfStudy(_HiddenRoles[Werewolf]):
    name = "werewolf"
    games = Werewolf
    accuracy = "The share of a village seat's votes that went to a wolf, abstentions aside."

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"survival": rate("Survival", outcome=True)}

    def random_play(self) -> float | None:
        game = self.game
        votes_plainly = (game.voting, game.ties) == ("plurality", "random")
        if game.witch or game.hunter or not votes_plainly or game.last_day < game.size:
            return None
        chance = village_wins(game.size, game.pack, game.first == "night", game.wolves_win == "parity", game.doctor)
        return float(chance)

    def ballots(self, event: Event, before: Sequence[Event]) -> Iterator[tuple[int, Sequence[int], bool]]:
        return ((voter, [target] if target < self.game.size else [], True) for voter, target in event.what)

    def measures_by_place(self, end: NarratedState, game: HiddenRoles) -> dict[str, Sequence[float]]:
        alive = game.present(game.facts(end, 0))
        return {"survival": [float(place in alive) for place in range(game.size)]}


class AvalonStudy(_HiddenRoles[Avalon]):
    name = "avalon"
    games = Avalon
    accuracy = "How often a good seat approved a team with no evil on it, or rejected one with some."

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"three_quests": rate("Three quests succeed", by_seat=False, outcome=True)}

    def random_play(self) -> float:
        return self._chance(0.5, 0.5)

    def references(self) -> References:
        game = self.game
        return {
            name: {"good_wins": self._chance(*odds), "three_quests": good_wins(game.size, game.few, game.quests, *odds)}
            for name, odds in (("random", (0.5, 0.5)), ("blind", (1, 1)))
        }

    def _chance(self, approve: float, fail: float) -> float:
        game = self.game
        suspects = game.size - game.few + game.oberon
        return good_wins(game.size, game.few, game.quests, approve, fail) * (1 - game.merlin / suspects)

    def ballots(self, event: Event, before: Sequence[Event]) -> Iterator[tuple[int, Sequence[int], bool]]:
        team = members(next(earlier.what for earlier in reversed(before) if earlier.kind == "propose"))
        return ((voter, team, not approves) for voter, approves in event.what)

    def observe(self, end: NarratedState, match: Match) -> Observation:
        observation = super().observe(end, match)
        succeeded = sum(not what[2] for kind, _, what in end.events if kind == "quest")
        observation["measures"]["three_quests"] = float(succeeded == 3)
        return observation
