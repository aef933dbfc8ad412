"""Equilibrium play in the creators' contest."""

from typing import Any

from arena.agents.scripted.rule import Rule
from arena.common.errors import InputError
from arena.games.luck import Luck
from arena.games.mechanisms.creator_contest import CreatorContest
from arena.games.narration.game import Seen
from arena.solvers.mechanisms.creator_contest import pure_equilibrium


def creator_contest_equilibrium(game: CreatorContest) -> Rule:
    """That of one round, in every round."""
    search = pure_equilibrium(game)
    if search.found is None:
        raise InputError(search.failure)
    outputs, adopted = search.found

    def rule(facts: Seen, luck: Luck) -> Any:
        assert facts.question is not None
        if facts.question.kind == "way":
            return int(adopted[facts.place])
        own = outputs[facts.place].tolist()
        return tuple(own) if own[1:] else own[0]

    return rule
