"""What every module is, and what it may do while a model decides."""

from collections.abc import Mapping
from typing import Any, ClassVar, Protocol

from arena.games.rules import View


class Deliberation(Protocol):
    """One decision of a model. Nothing here is ever shown to another seat."""

    view: View
    asides: list[str]  # Paragraphs that follow the prompt in every later call of this decision.
    fields: dict[str, str]  # What the reply is to hold before its move: JSON keys, with their meanings.
    notes: dict[str, str]  # What goes into the record beside the move.

    @property
    def writes_json(self) -> bool:
        """Whether the model writes its whole reply, so that `fields` can be asked for."""

    async def write(self, purpose: str, instruction: str) -> str | None:
        """The model's free text in answer to an instruction, or None if it gave none."""


class Module:
    """Each match gets a fresh copy, so a module may keep state in its attributes."""

    name: ClassVar[str] = ""

    async def before(self, deliberation: Deliberation) -> None:
        """Prepare a decision."""

    def after(self, deliberation: Deliberation, fields: Mapping[str, Any]) -> None:
        """Take what the reply held beside its move."""
