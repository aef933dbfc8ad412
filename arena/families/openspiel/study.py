"""Who wins one of OpenSpiel's games, and where it can be solved, what each move gave away."""

from collections.abc import Mapping, Sequence

from arena.engine.match import Match
from arena.families.elimination.study import REGRET
from arena.games.openspiel.game import OpenSpielGame, OpenSpielState
from arena.plugins.study import References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.extensive.positions import positions_of
from arena.stats.averages import mean


class OpenSpielStudy(Study[OpenSpielGame]):
    name = "openspiel"
    games = OpenSpielGame

    @classmethod
    def recipe(cls, game: OpenSpielGame) -> tuple[object, Mapping[str, object]]:
        return game.title, game.parameters()

    def measures(self) -> dict[str, Measure]:
        low, high = self.game.bounds
        outcomes = {"win_rate": rate("Wins", "Matches in which a seat got more than every other.", outcome=True)}
        solved = {
            "blunders": rate("Blunders", "The share of moves that perfect play would not have made."),
            "regret": Measure("Regret", REGRET, low=0.0, high=high - low, by_seat=True),
        }
        return (outcomes if self.game.seats > 1 else {}) | (solved if self.game.dialect.is_small else {})

    def references(self) -> References:
        return {"equilibrium": {"blunders": 0, "regret": 0}}

    def forfeited(self, payoffs: Sequence[float], match: Match) -> Observation:
        wins = [float(payoff == max(payoffs) and payoffs.count(payoff) == 1) for payoff in payoffs]
        return {"measures": {"win_rate": wins}}

    def observe(self, end: OpenSpielState, match: Match) -> Observation:
        game, observation = self.game, self.forfeited(self.game.payoffs(end), match)
        if positions := positions_of(game):
            losses: list[list[float]] = [[], []]
            state = game.start()
            for move in end.moves:
                if not state.inner.is_chance_node():
                    losses[state.inner.current_player()].append(positions.losses(state)[move])
                state = game.after(state, move)
            blunders = [mean([*map(bool, by_move)]) for by_move in losses]
            observation["measures"] |= {"regret": [*map(mean, losses)], "blunders": blunders}
        return observation
