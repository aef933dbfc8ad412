"""Plans and insights, which a model rewrites at each decision (Fish, Gonczarowski and Shorrer, 2024)."""

from collections.abc import Mapping
from typing import Any

from arena.agents.llm.modules.module import Deliberation, Module
from arena.games.errors import unknown
from arena.games.text import phrase, quoted

MAX_CHARACTERS = 2000
KEYS = ("plans", "insights")


class Notes(Module):
    """Private plans and insights, carried from each decision to the next."""

    name = "notes"

    def __init__(self) -> None:
        self._notes = dict.fromkeys(KEYS, "")

    def replace(self, notes: Mapping[str, str]) -> None:
        for key, text in notes.items():
            if key not in KEYS:
                raise unknown("key", key, KEYS, "notes.")
            self._notes[key] = text

    async def before(self, deliberation: Deliberation) -> None:
        language = deliberation.view.game.tongue
        deliberation.asides.append(self._shown(language))
        if deliberation.writes_json:
            deliberation.fields |= {key: phrase(language, f"{key}_field") for key in ("thoughts", *KEYS)}
            return
        # A model that can't keep to a format writes each note by itself, and then moves in the light of them.
        written = {key: await deliberation.write(key, phrase(language, f"{key}_request")) for key in KEYS}
        deliberation.asides.remove(self._shown(language))
        self.after(deliberation, written)
        deliberation.asides.append(self._shown(language))

    def after(self, deliberation: Deliberation, fields: Mapping[str, Any]) -> None:
        """A note that is missing stays as it was."""
        for key in (key for key in KEYS if fields.get(key) is not None):
            text = " ".join(map(str, fields[key])) if isinstance(fields[key], list) else str(fields[key])
            self._notes[key] = deliberation.notes[key] = text[:MAX_CHARACTERS].encode(errors="replace").decode()

    def _shown(self, language: str) -> str:
        return phrase(language, "notes", **{key: quoted(text) for key, text in self._notes.items()})
