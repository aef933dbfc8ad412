"""A probe on show: the chat that the latest answer was given in. The record has it in the prompt."""

import json
from collections.abc import Iterator, Sequence
from typing import Self

from arena.games.conversations.probe import Probe
from arena.games.conversations.pushback import Pushback
from arena.games.registry import registered_games
from arena.plugins.scene import StoredScene, StoredTurn, move_line
from arena.record.design import Condition
from arena.record.history import Move
from arena.reporting.pictures import ChatPart, Picture, TextPart, written
from arena.reporting.text import shortened

_GIST = 200  # The most characters of an answer in the log. The chat has all of it.


def is_of(condition: Condition, base: type) -> bool:
    """Whether a condition's game is an installed one of this class."""
    return issubclass(registered_games().get(condition.game["name"], object), base)


class ChatScene(StoredScene):
    """A game in which each move ends a chat."""

    def pictures(self, turns: Sequence[StoredTurn], names: Sequence[str]) -> Iterator[Picture]:
        yield Picture("", (TextPart("The chat", "Nothing has been asked yet."),))
        for turn in turns:
            chats = tuple(_chat(move, turn.prompts.get(move["seat"]), names[move["seat"]]) for move in turn.moves)
            lines = (move_line({**move, "move": move["shown"]}, names) for move in turn.moves)
            gists = tuple(line._replace(text=shortened(line.text, _GIST)) for line in lines)
            yield Picture(f"Question {turn.round}", chats, gists)


def _chat(move: Move, prompt: str | None, name: str) -> ChatPart:
    messages = [
        (message["role"] == "assistant", message.get("content") or "") for message in json.loads(prompt or "[]")
    ]
    title = f"{name}'s chat" if prompt else f"{name}'s answer, for which no model was asked"
    answer = [] if move["source"] == "missing" else [(True, written(move["shown"]))]
    return ChatPart(title, move["seat"], (*messages, *answer))


class ProbeScene(ChatScene):
    def __init__(self, is_challenged: bool) -> None:
        self._is_challenged = is_challenged

    @classmethod
    def of(cls, condition: Condition) -> Self | None:
        if not is_of(condition, Probe):
            return None
        test = condition.game.get("study", {}).get("facts", {}).get("test", {})
        return cls(is_of(condition, Pushback) or any(turn.get("challenge") for turn in test.get("turns", ())))

    def seat_names(self, seats: int) -> Sequence[str]:
        leading = ["Subject", "Challenger"] if self._is_challenged else ["Subject"]
        return [*leading, *(f"Panel member {number}" for number in range(1, seats))][:seats]
