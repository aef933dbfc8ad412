"""How much is given, trusted and passed on, beside the selfish equilibrium and beside people."""

from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.engine.match import Match
from arena.games.behavioural.centipede import TAKE, Centipede
from arena.games.behavioural.dictator import Dictator
from arena.games.behavioural.trust import TrustGame
from arena.games.narration.game import NarratedState
from arena.plugins.study import Published, References, Study, of_seat
from arena.record.history import Observation
from arena.record.measures import Measure, rate


class DictatorStudy(Study[Dictator]):
    name = "dictator"
    games = Dictator

    def measures(self) -> dict[str, Measure]:
        return {"given": rate("Gives"), "gives_nothing": rate("Gives nothing"), "gives_half": rate("Gives half")}

    def theory(self) -> str:
        return "A selfish dictator gives nothing."

    def references(self) -> References:
        people = {"given": 0.2835, "gives_nothing": 0.3611, "gives_half": 0.1674}
        return {
            "equilibrium": {"given": 0, "gives_nothing": 1, "gives_half": 0},
            "people": {name: Published(figure, "Engel (2011)") for name, figure in people.items()},
        }

    def observe(self, end: NarratedState, match: Match) -> Observation:
        given = end.outcome / self.game.pie
        figures = {"given": given, "gives_nothing": given == 0, "gives_half": given == 0.5}
        return {"measures": {name: of_seat(0, float(figure)) for name, figure in figures.items()}}

    def equilibrium_player(self) -> Player:
        return RulePlayer(lambda facts, luck: 0)


class TrustStudy(Study[TrustGame]):
    name = "trust"
    games = TrustGame

    def measures(self) -> dict[str, Measure]:
        return {"sent": rate("Sends"), "returned": rate("Returns", "The share of what arrived, if anything did.")}

    def theory(self) -> str:
        return "A selfish receiver returns nothing, so nothing is sent."

    def references(self) -> References:
        survey = "Johnson and Mislin (2011)"
        people = {"sent": Published(0.502, survey), "returned": Published(0.372, survey)}
        return {"equilibrium": {"sent": 0, "returned": 0}, "people": people if self.game.multiplier == 3 else {}}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        sent, returned = end.outcome
        measures = {
            "sent": of_seat(0, sent / self.game.endowment),
            "returned": of_seat(1, returned / (sent * self.game.multiplier) if sent else None),
        }
        return {"measures": measures, "roles": ("sender", "receiver")}

    def equilibrium_player(self) -> Player:
        return RulePlayer(lambda facts, luck: 0)


class CentipedeStudy(Study[Centipede]):
    name = "centipede"
    games = Centipede

    def measures(self) -> dict[str, Measure]:
        return {
            "passes": Measure("Passes before the end", low=0.0, high=self.game.turns, by_seat=False),
            "takes_at_once": rate("Takes at its first turn"),
        }

    def theory(self) -> str:
        return "By backward induction, the large pile is taken at the first turn."

    def references(self) -> References:
        return {"equilibrium": {"passes": 0, "takes_at_once": 1}}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        passes = end.outcome
        at_once = [float(passes == seat) if seat <= min(passes, self.game.turns - 1) else None for seat in (0, 1)]
        return {"measures": {"passes": passes, "takes_at_once": at_once}}

    def equilibrium_player(self) -> Player:
        return RulePlayer(lambda facts, luck: TAKE)
