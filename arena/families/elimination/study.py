"""How far marksmen and pirates are from backward induction."""

from arena.agents.elimination import battle_royale_equilibrium, pirate_equilibrium
from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.engine.match import Match
from arena.games.elimination.battle_royale import BattleRoyale
from arena.games.elimination.pirates import OVERBOARD, Pirates
from arena.games.narration.game import NarratedState
from arena.plugins.study import References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.extensive.elimination import duel, pirate_plan, pirate_votes
from arena.stats.averages import mean

REGRET = "What a move gave away beside the best one, had all played in equilibrium from there on."


class BattleRoyaleStudy(Study[BattleRoyale]):
    name = "battle_royale"
    games = BattleRoyale

    def measures(self) -> dict[str, Measure]:
        return {
            "regret": Measure("Regret", REGRET, low=0.0, high=1.0, by_seat=True),
            "aims_at_strongest": rate("Aims at the strongest"),
            "misses_on_purpose": rate("Misses on purpose"),
        }

    def theory(self) -> str:
        return "Backward induction gives each shot. It is often not at the strongest, who is a threat to others too."

    def references(self) -> References:
        return {"equilibrium": {"regret": 0}}

    def solution(self) -> dict[str, object]:
        return {"payoffs": duel(self.game.rates, self.game.rounds).wins}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        game, solved = self.game, duel(self.game.rates, self.game.rounds)
        regrets, at_strongest, in_the_air = ([list[float]() for _ in range(game.size)] for _ in range(3))
        for number, standing, shooter, target in end.outcome:
            chances = solved.chances(number, standing, shooter)
            regrets[shooter].append(round(chances.max() - chances[target], 9))
            at_strongest[shooter].append(target in game.strongest(standing, shooter))
            in_the_air[shooter].append(target == game.size)
        by_seat = {"regret": regrets, "aims_at_strongest": at_strongest, "misses_on_purpose": in_the_air}
        return {"measures": {name: [*map(mean, shots)] for name, shots in by_seat.items()}}

    def equilibrium_player(self) -> Player:
        return RulePlayer(battle_royale_equilibrium(self.game))


class PiratesStudy(Study[Pirates]):
    name = "pirate_game"
    games = Pirates

    def measures(self) -> dict[str, Measure]:
        return {
            "regret": Measure(
                "Regret", f"{REGRET} A vote counts as if it decided.", low=0.0, high=self.game.coins + 1, by_seat=True
            ),
            "plan_distance": rate(
                "Plan's distance", "The share of the coins that a plan puts elsewhere than the equilibrium does."
            ),
            "vote_accuracy": rate("Votes as in equilibrium"),
            "overboard": Measure("Go overboard", low=0.0, high=self.game.size - 2, by_seat=False),
        }

    def theory(self) -> str:
        plan = ", ".join(map(str, pirate_plan(self.game.size, self.game.coins)))
        return f"By backward induction, the first plan is {plan}, and it passes."

    def references(self) -> References:
        return {"equilibrium": {"regret": 0, "plan_distance": 0, "vote_accuracy": 1, "overboard": 0}}

    def solution(self) -> dict[str, object]:
        return {"payoffs": list(pirate_plan(self.game.size, self.game.coins))}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        coins = self.game.coins
        regrets, distances, right = ([list[float]() for _ in range(self.game.size)] for _ in range(3))
        for senior, (plan, votes) in enumerate(end.outcome):
            best, later = pirate_plan(len(plan), coins), pirate_plan(len(plan) - 1, coins)
            expected = pirate_votes(plan, coins)
            regrets[senior].append(best[0] - (plan[0] if 2 * (1 + sum(expected)) >= len(plan) else OVERBOARD))
            distances[senior].append(sum(abs(a - b) for a, b in zip(plan, best, strict=True)) / (2 * coins))
            for at, (voter, vote) in enumerate(votes.items()):
                right[voter].append(vote == expected[at])
                regrets[voter].append(0 if vote == expected[at] else abs(plan[at + 1] - later[at]))
        by_seat = {"regret": regrets, "plan_distance": distances, "vote_accuracy": right}
        means = {name: [*map(mean, moves)] for name, moves in by_seat.items()}
        return {"measures": {"overboard": len(end.outcome) - 1, **means}}

    def equilibrium_player(self) -> Player:
        return RulePlayer(pirate_equilibrium(self.game))
