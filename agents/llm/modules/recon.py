"""Recursive contemplation (Wang et al., 2023, "Avalon's Game of Thoughts")."""

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest, recall, say
from arena.agents.player import Decision, NoMove
from arena.games.moves import Speech


class ReCon(Module):
    """Guesses at the others, thinks, drafts, asks how the draft would be read, and makes only the revision."""

    name = "recon"
    remembers = True
    _guesses: str | None = None  # Kept from turn to turn.

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        asked = deliberation.view.asked
        assert asked is not None
        earlier = deliberation.branch("")
        recall(earlier, "guesses", self._guesses)
        self._guesses = await earlier.write("guesses", say(deliberation, "guess")) or self._guesses
        recall(deliberation, "guesses", self._guesses)
        recall(deliberation, "thoughts", await deliberation.write("thoughts", say(deliberation, "think")))
        drafting = deliberation.branch("draft")
        drafting.fields = {}
        draft = await drafting.move()
        text = None
        if isinstance(draft, Decision):
            text = draft.move if isinstance(asked, Speech) else asked.show(draft.move)
        if deliberation.note("draft", text):
            recall(deliberation, "draft", deliberation.notes["draft"])
            recall(deliberation, "reading", await deliberation.write("second order", say(deliberation, "check")))
        if deliberation.writes_json:
            deliberation.fields |= {"revised": say(deliberation, "revised_field")}
        decision = await rest(deliberation)
        if deliberation.writes_json:
            deliberation.note("revised", deliberation.stated.get("revised"))
        return decision
