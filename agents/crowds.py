"""Equilibrium play in the games of a crowd."""
from typing import Any
from arena.agents.scripted.rule import Rule
from arena.games.behavioural.centipede import TAKE, Centipede
from arena.games.behavioural.dictator import Dictator
from arena.games.behavioural.trust import TrustGame
from arena.games.crowds.crowd import Crowd
from arena.games.elimination.battle_royale import BattleRoyale
from arena.games.elimination.pirates import Pirates
from arena.games.luck import Luck
from arena.games.narration.game import Seen
from arena.solvers.extensive.elimination import duel, pirate_plan, pirate_votes
from arena.solvers.normal_form.crowds import crowd_equilibrium


def crowd_rule(game: Crowd) -> Rule:
    """Plays the equilibrium of one round in every round. Nobody pays to punish."""
    mixes = [crowd_equilibrium(game, seat) for seat in range(game.size)]
    return lambda facts, luck: mixes[facts.place] if facts.question.kind == "move" else (0,) * (game.size - 1)


