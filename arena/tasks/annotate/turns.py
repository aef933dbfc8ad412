"""What a seat thought, noted and said at each turn of a stored match, and what it had been told by then."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.games.replies import stated_fields, stated_values
from arena.games.rules import Game
from arena.games.statements import ANSWER_LABEL
from arena.games.thoughts import split_thinking
from arena.record.calls import StoredCall
from arena.record.design import HOUSE, Condition, Lineup
from arena.record.history import History, Move, StoredMatch
from arena.record.store import Record
from arena.record.stored_formats import history_of
from arena.runner.views import views
from arena.tasks.annotate.questions import TextKind

# Notes that hold moves or the results of tools, and none of the model's own words.
_NOT_PROSE = re.compile(r"(samples|tool|forecast of .*|.* at level \d+)( #\d+)?")
# What is left of a reply that only announces its move.
_ANNOUNCEMENT = re.compile(
    rf"\W*(?:(?:here is |here's )?(?:my |the )?(?:{ANSWER_LABEL})(?: is)?|I(?:'ll| will)? (?:choose|pick|play))?\W*",
    re.I,
)


class SeatTurn(NamedTuple):
    """One decision of one seat, with its texts."""

    step: int
    seat: int
    round: int | None  # None if no move came of it, as at the end of a match.
    role: str | None
    texts: Mapping[TextKind, str]
    prompt: str | None  # The first that a model got for it, without the system prompt.


class MatchTexts:
    """The turns of one stored match. Forks and questions on the side are no part of it."""

    def __init__(self, record: Record, condition: Condition, lineup: Lineup, match: StoredMatch) -> None:
        self._condition, self._match = condition, match
        self._history: History = history_of(match, condition)
        self._calls: dict[tuple[int, int], list[StoredCall]] = defaultdict(list)
        for call in record.calls(lineup, range(match.deal, match.deal + 1)):
            if call.branch == 0 and call.seat != HOUSE:
                self._calls[call.step, call.seat].append(call)

    def turns(self) -> Iterator[SeatTurn]:
        moves = {(move["step"], move["seat"]): move for move in self._history["moves"]}
        roles = self._history.get("study", {}).get("roles")
        for step, seat in sorted({*moves, *self._calls}):
            move, calls = moves.get((step, seat)), self._calls.get((step, seat), [])
            round, role = move["round"] if move else None, roles[seat] if roles else None
            yield SeatTurn(step, seat, round, role, _texts(move, calls), _prompt(calls))

    def views(self, game: Game[Any, Any] | None) -> list[list[str]]:
        """Each seat's view, by step. There are none without the game, or if it no longer plays as it is stored."""
        return (game and views(game, self._condition.seed, self._match, self._history)) or []


def _texts(move: Move | None, calls: Sequence[StoredCall]) -> dict[TextKind, str]:
    message = move["action"] if move and isinstance(move["action"], str) else ""
    noted = move.get("notes", {}) if move else {}
    notes = [text for name, text in noted.items() if text and not _NOT_PROSE.fullmatch(name)]
    notes += [split_thinking(call.reply)[1] for call in calls if call.purpose == "lessons" and call.status == "ok"]
    stated = [text for call in calls for text in _reasoning(call, move)]
    texts: dict[TextKind, str] = {"thinking": _joined(stated), "notes": _joined(notes), "messages": _joined([message])}
    return {kind: text for kind, text in texts.items() if text}


def _reasoning(call: StoredCall, move: Move | None) -> Iterator[str]:
    """What a model thought before a reply, and the reasons that the reply gives beside its move and its notes."""
    inline, said = split_thinking(call.reply)
    yield from (call.thinking or "", inline)
    if call.purpose not in ("move", "retry") or call.finish == "refused":
        return
    shown, noted = (str(move["shown"]), move.get("notes", {})) if move else ("", {})
    objects = [*stated_values(said)]
    if move and isinstance(move["action"], str) and not any(shown in values for _, _, values in objects):
        return  # As in a chat, where the whole reply is the message.
    for start, end, _ in reversed(objects):
        said = said[:start] + said[end:]
    prose = re.sub(r"```(?:json)?", "", said)
    if not _ANNOUNCEMENT.fullmatch(re.sub(rf"(?<!\w){re.escape(shown)}(?!\w)", "", prose, count=1)):
        yield prose
    for key, text in stated_fields(call.reply).items():
        if isinstance(text, str) and key not in (*noted, "move") and text != shown:
            yield text


def _joined(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, map(str.strip, texts)))).encode(errors="replace").decode()


def _prompt(calls: Sequence[StoredCall]) -> str | None:
    messages = json.loads(calls[0].messages) if calls else []
    return "\n\n".join(message.get("content") or "" for message in messages if message["role"] != "system") or None
