"""Chain of thought (Wei et al., 2022)."""

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest, recall, say
from arena.agents.player import Decision, NoMove


class ChainOfThought(Module):
    """Reasons step by step first: in the same reply, or in free text before a move that is scored."""

    name = "cot"

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        if not deliberation.writes_json:
            recall(deliberation, "thoughts", await deliberation.write("thoughts", say(deliberation, "think")))
            return await rest(deliberation)
        deliberation.fields |= {"thoughts": say(deliberation, "steps_field")}
        decision = await rest(deliberation)
        deliberation.note("thoughts", deliberation.stated.get("thoughts"))
        return decision
