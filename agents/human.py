"""A person at the terminal. Their moves are stored like a model's replies, so that they can leave and resume."""

import asyncio
import contextlib
import json
import re
import sys
from typing import Any

from arena.agents.llm.messages import Call, ChatMessage, LeftError, Readiness, Reply, Request
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import HUMAN, ModelSettings, Price
from arena.agents.player import Decision
from arena.common.errors import IllegalMoveError
from arena.common.numbers import number
from arena.common.text import printable
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind, Number, Speech
from arena.games.parts import Division, Subset
from arena.games.rules import View

_LEAVE = "/quit"


class Human(ModelPlayer):
    """You, at the terminal. /quit leaves, and the same command resumes."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(HUMAN, settings)

    async def show(self, view: View, call: Call) -> Reply:
        """Show the person a view, and ask for a move if it needs one."""
        message = ChatMessage(role="user", content=str(view.words))
        request = Request(HUMAN, self.settings, [message], view.asked, purpose="move" if view.asked else "end")
        return await call(request, lambda _: "ok")

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision:
        assert view.asked is not None
        return Decision(view.asked.from_json(json.loads((await self.show(view, call)).text)), "human")


class TerminalBackend:
    """The back end that asks a person. It writes to stderr, and leaves out what is still on the screen."""

    def __init__(self) -> None:
        self._shown: list[str] = []

    def prepare(self, model: str, settings: ModelSettings, offline: bool) -> Readiness:
        self._shown = []
        return Readiness(Price(input=0, output=0))

    async def send(self, request: Request) -> Reply:
        lines = request.messages[0]["content"].split("\n")
        kind = request.asked
        on_screen = 0
        while on_screen < min(len(lines) - 1, len(self._shown)) and lines[on_screen] == self._shown[on_screen]:
            on_screen += 1
        self._shown = lines if kind else []
        _say("\n" + "\n".join(lines[on_screen:]).strip("\n") + "\n")
        while kind:
            _say(f"({_hint(kind)}; {_LEAVE} leaves) > ")
            typed = await asyncio.to_thread(sys.stdin.readline)
            if not typed or typed.strip().casefold() == _LEAVE:
                raise LeftError("you have left the game")
            try:
                return Reply(json.dumps(kind.show(_typed_move(kind, typed.strip()))), usd=0.0)
            except IllegalMoveError as error:
                _say(f"That can't be played: {error}.\n")
        return Reply(usd=0.0)


def _say(text: str) -> None:
    print(printable(text), end="", file=sys.stderr, flush=True)


def _hint(kind: MoveKind) -> str:
    if isinstance(kind, Choice):
        return " | ".join(str(kind.show(move)) for move in kind.options)
    if isinstance(kind, Number):
        noun = "whole number" if kind.whole else "number"
        withdrawal = ", or 0 to withdraw" if kind.schema()["minimum"] < kind.low else ""
        return f"a {noun} from {number(kind.low)} to {number(kind.high)}{withdrawal}"
    if isinstance(kind, Subset):
        return f"{kind.size} of {', '.join(kind.shown or kind.labels)}, with commas between"
    if parts := getattr(kind, "parts", ()):
        total = f", which add up to {kind.total}" if isinstance(kind, Division) else ""
        return f"a number for each of {', '.join(parts)}{total}"
    return f"one line of at most {kind.limit:,} characters" if isinstance(kind, Speech) else "your move, as JSON"


def _typed_move(kind: MoveKind, typed: str) -> Any:
    if isinstance(kind, Speech):
        return kind.check(typed.encode(errors="replace").decode())
    value: Any = typed
    if isinstance(kind, Subset) or hasattr(kind, "parts"):
        separator = r"[,;]" if isinstance(kind, Subset) else r"[,;\s]+"
        value = [part.strip() for part in re.split(separator, typed) if part.strip()]
    if typed.startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(typed)
    return kind.from_json(value)
