"""Plans and insights, which a model rewrites at each decision (Fish, Gonczarowski and Shorrer, 2024)."""

from collections.abc import Mapping

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest, say
from arena.agents.player import Decision, NoMove
from arena.common.errors import unknown
from arena.games.text import quoted

KEYS = ("plans", "insights")


class Notes(Module):
    """Private plans and insights, carried from each decision to the next."""

    name = "notes"
    remembers = True
    _notes: Mapping[str, str] = dict.fromkeys(KEYS, "")

    def replace(self, notes: Mapping[str, str | None]) -> None:
        """Rewrite the notes. One that is missing stays as it was."""
        if unknown_keys := notes.keys() - set(KEYS):
            raise unknown("key", unknown_keys.pop(), KEYS, "notes.")
        self._notes = {**self._notes, **{key: text for key, text in notes.items() if text is not None}}

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        deliberation.asides.append(self._shown(deliberation))
        if deliberation.writes_json:
            deliberation.fields |= {key: say(deliberation, f"{key}_field") for key in ("thoughts", *KEYS)}
            decision = await rest(deliberation)
            self.replace({key: deliberation.note(key, deliberation.stated.get(key)) for key in KEYS})
            return decision
        # A model that can't keep to a format writes each note by itself, and then moves in the light of them.
        self.replace({key: await deliberation.write(key, say(deliberation, f"{key}_request")) for key in KEYS})
        deliberation.asides[-1] = self._shown(deliberation)
        return await rest(deliberation)

    def _shown(self, deliberation: Deliberation) -> str:
        return say(deliberation, "notes", **{key: quoted(text) for key, text in self._notes.items()})
