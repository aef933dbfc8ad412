"""The base class of modules, and the phrases that they put to a model."""

from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from arena.agents.llm.deliberation import Deliberation
from arena.agents.player import Decision, NoMove
from arena.common.errors import InputError
from arena.games.text import quoted

# Each works around those that follow it, however they were written. So +cot+vote is a vote over chains of thought.
ORDER = ("reflect", "notes", "predict", "level_k", "recon", "vote", "tot", "cot")

Rest = Callable[[Deliberation], Awaitable[Decision | NoMove]]


class Module:
    """A step around a model's move. Each match gets a shallow copy, so it may keep state by setting its attributes."""

    name: ClassVar[str] = ""
    remembers: ClassVar[bool] = False  # Whether it carries anything from one move to another.

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        """Do this module's work around `rest`, which runs the remaining modules and then gets the move."""
        raise NotImplementedError

    def whole_number(self, argument: str | int, what: str, least: int, most: int) -> int:
        if str(argument) not in map(str, range(least, most + 1)):
            raise InputError(f"+{self.name} takes {what}, a whole number from {least} to {most}, not {argument!r}")
        return int(argument)


def say(deliberation: Deliberation, key: str, **values: Any) -> str:
    """A phrase of the modules, in the game's language."""
    phrasebook = deliberation.view.game.phrasebook
    return phrasebook.say(f"modules.{key}", free=phrasebook.say("modules.free"), **values)


def recall(deliberation: Deliberation, key: str, thought: str | None) -> None:
    """Show the model what it wrote, in all later calls of this decision."""
    if thought:
        deliberation.asides.append(say(deliberation, key, text=quoted(thought)))
