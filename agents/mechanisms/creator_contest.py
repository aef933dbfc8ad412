"""Equilibrium play in the creators' contest."""

from arena.agents.scripted.rule import Rule
from arena.common.errors import InputError
from arena.games.luck import Luck
from arena.games.mechanisms.creator_contest import CreatorContest
from arena.games.narration.game import Seen
from arena.solvers.mechanisms.creator_contest import pure_equilibrium


def creator_contest_equilibrium(game: CreatorContest) -> Rule:
    """The rule that plays the pure equilibrium of one round in every round. Raises InputError if there is none."""
    search = pure_equilibrium(game)
    if search.equilibrium is None:
        raise InputError(search.failure)
    outputs, adopted = search.equilibrium

    def rule(facts: Seen, luck: Luck) -> float | tuple[float, ...]:
        assert facts.question is not None
        if facts.question.kind == "way":
            return int(adopted[facts.place])
        by_topic: list[float] = outputs[facts.place].tolist()
        return tuple(by_topic) if len(by_topic) > 1 else by_topic[0]

    return rule
