"""K-level reasoning (Zhang et al., 2024)."""

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest, say
from arena.agents.llm.modules.others import Other, others, shown
from arena.agents.player import Decision, NoMove


class LevelKReasoning(Module):
    """Level 1 moves directly. Level K first plays each other seat at level K - 1, in a call of its own: +level_k:2.

    With n seats that is 1 + (n - 1) calls(K - 1) calls.
    """

    name = "level_k"

    def __init__(self, level: str | int = 2) -> None:
        self._level = self.whole_number(level, "the level", 1, 6)

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        await _anticipate(deliberation, others(deliberation.view, deliberation.luck), self._level)
        return await rest(deliberation)


async def _anticipate(deliberation: Deliberation, rivals: list[Other], level: int) -> None:
    """Play each rival at the level below, and tell the model what they did."""
    if level == 1:
        return
    expected = []
    for other in rivals:
        decision = await _played(deliberation, other, rivals, level - 1)
        move = shown(other.asked, decision.move) if decision else None
        move = deliberation.note(f"{other.name} at level {level - 1}", move)
        if move:
            move = say(deliberation, "supposing", move=move, mine=other.after) if other.after else move
            expected.append(f"{other.name}: {move}")
    if expected:
        moves = "; ".join(expected)
        deliberation.asides.append(say(deliberation, "imagined", moves=moves[0].upper() + moves[1:]))


async def _played(deliberation: Deliberation, other: Other, rivals: list[Other], level: int) -> Decision | None:
    """The other's move, from its own prompt in a state that fits the view. Failing that, the model pretends."""
    purpose = f"level {level}"
    inner = deliberation.as_another(other.view or deliberation.view, purpose)
    if other.view is None:
        me = other._replace(name=inner.view.game.called(inner.view.game.start(), inner.view.seat))
        await _anticipate(inner, [me if rival is other else rival for rival in rivals], level)
        return await inner.ask(purpose, say(inner, "imagine", who=other.name), other.asked)
    if level > 1:
        await _anticipate(inner, others(other.view, inner.luck), level)
    decision = await inner.move()
    return decision if isinstance(decision, Decision) else None
