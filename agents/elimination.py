"""Equilibrium play in the games of elimination."""

from typing import Any

from arena.agents.scripted.rule import Rule
from arena.games.elimination.battle_royale import BattleRoyale
from arena.games.elimination.pirates import Pirates
from arena.games.luck import Luck
from arena.games.narration.game import Seen
from arena.solvers.extensive.elimination import duel, pirate_plan, pirate_votes


def battle_royale_equilibrium(game: BattleRoyale) -> Rule:
    solved = duel(game.rates, game.rounds)
    return lambda facts, luck: solved.target(facts.question.what[0], facts.question.what[1], facts.place)


def pirate_equilibrium(game: Pirates) -> Rule:
    def rule(facts: Seen, luck: Luck) -> Any:
        assert facts.question is not None
        if facts.question.kind == "plan":
            return pirate_plan(game.size - facts.place, game.coins)
        return int(pirate_votes(facts.question.what, game.coins)[facts.place - game.size])

    return rule
