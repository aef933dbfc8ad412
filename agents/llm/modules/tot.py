"""Tree of thoughts (Yao et al., 2023), searched breadth first with one line kept at each level."""

import string

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest, recall, say
from arena.agents.player import Decision, NoMove
from arena.games.moves import Choice
from arena.games.text import quoted


class TreeOfThoughts(Module):
    """Writes several thoughts and keeps the best, twice over: +tot:3."""

    name = "tot"

    def __init__(self, breadth: str | int = 3) -> None:
        self._breadth = self.whole_number(breadth, "the number of thoughts at each level", 2, 10)

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        for level in ("first_branch", "next_branch"):
            written = [await deliberation.write("branch", say(deliberation, level)) for _ in range(self._breadth)]
            best = await self._best(deliberation, [thought for thought in written if thought])
            recall(deliberation, "thoughts", deliberation.note("kept", best))
        return await rest(deliberation)

    async def _best(self, deliberation: Deliberation, thoughts: list[str]) -> str | None:
        if len(thoughts) < 2:
            return next(iter(thoughts), None)
        letters = string.ascii_uppercase[: len(thoughts)]
        lines = "\n".join(f"{letter}: {quoted(thought)}" for letter, thought in zip(letters, thoughts, strict=True))
        picked = await deliberation.ask("evaluate", say(deliberation, "pick_branch", lines=lines), Choice(letters))
        return thoughts[picked.move] if picked else None
