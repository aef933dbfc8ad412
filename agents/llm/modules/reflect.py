"""Lessons that are carried between matches, after Reflexion (Shinn et al., 2023)."""

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest, recall, say
from arena.agents.player import Decision, NoMove


class Reflect(Module):
    """Writes down lessons after each match, for the next deal with the same players in the same seats."""

    name = "reflect"
    remembers = True
    lessons: str | None = None

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        recall(deliberation, "lessons", self.lessons)
        return await rest(deliberation)

    async def learn(self, deliberation: Deliberation, payoff: float) -> None:
        """Rewrite the lessons after a match. The deliberation is on the seat's last view."""
        recall(deliberation, "lessons", self.lessons)
        written = await deliberation.write("lessons", say(deliberation, "reflect", payoff=f"{payoff:.6g}"))
        self.lessons = written or self.lessons
