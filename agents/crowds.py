"""Equilibrium play in the games of a crowd."""

from arena.agents.scripted.rule import Rule
from arena.games.crowds.crowd import Crowd
from arena.solvers.normal_form.crowds import crowd_equilibrium


def crowd_rule(game: Crowd) -> Rule:
    """Plays the equilibrium of one round in every round. Nobody pays to punish."""
    mixes = [crowd_equilibrium(game, seat) for seat in range(game.size)]
    return lambda facts, luck: mixes[facts.place] if facts.question.kind == "move" else (0,) * (game.size - 1)
