"""The matches that a report can replay, as data for its page. A large run gets a sample that it can open at once."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from arena.common.errors import InputError, brief
from arena.games.rules import Game
from arena.record.calls import StoredCall
from arena.record.design import Condition, Lineup, identity_key
from arena.record.history import StoredMatch, payoffs_of
from arena.record.store import Record
from arena.record.stored_formats import history_of, matrix_of, moves_as_played
from arena.reporting.text import label
from arena.runner.views import stored_game, views

_UNUSABLE = ("invalid", "cut_off", "refused", "too_long")
_MODELS, _TROUBLED, _SCRIPTS = 400, 100, 24  # The most matches of each kind.
# Limits on the work, in lines of text read, and on the size, in characters kept.
_LINES, _SCRIPT_LINES, _CHARACTERS = 3_000_000, 100_000, 10_000_000
_VIEWED = 500  # Views grow with the square of a match's turns, so longer ones have none unless asked for.
_LONGEST = 5_000  # Rounds, in a match that isn't asked for.


class _Texts:
    """Texts as paths in a tree of lines, so that those which begin alike, as prompts do, are stored once."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.nodes: dict[tuple[int, int], int] = {}
        self.read = self.size = 0

    def add(self, text: str) -> int:
        node, lines = -1, text.split("\n")
        for line in lines:
            if line not in self.lines:
                self.lines[line] = len(self.lines)
                self.size += len(line)
            node = self.nodes.setdefault((node, self.lines[line]), len(self.nodes))
        self.read += len(lines)
        return node


class Replays:
    def __init__(self, record: Record, wanted: Sequence[str] = ()) -> None:
        self._record, self._texts, self._moves = record, _Texts(), 0
        self._homes = {
            lineup.key: (at, condition, lineup)
            for at, condition in enumerate(record.conditions())
            for lineup in condition.lineups
        }
        self._identity, self._games = record.note("identity", {}), dict[int, Game[Any, Any] | None]()
        self._held: dict[tuple[int, int, str], dict[str, Any]] = {}
        for match in wanted:
            key, _, deal = match.rpartition("-")
            key = key or next(iter(self._homes), "")  # A bare number is a deal of the first pairing.
            if not (deal.isdecimal() and len(deal) < 12 and self._hold(key, int(deal), True)):
                raise InputError(f"this run has no match {brief(match)}; arena export RUN matches lists their ids")
        called = record.first_called(_UNUSABLE, 50 * _MODELS)
        troubled = [each for each in called if each[2]][:_TROUBLED]
        self._sample(iter(troubled + called), _MODELS, _LINES)
        self._sample(iter(record.first_played(50 * _SCRIPTS)), _SCRIPTS, _SCRIPT_LINES)

    def data(self) -> dict[str, Any]:
        texts = self._texts
        return {
            "lines": [*texts.lines],
            "nodes": [*itertools.chain(*texts.nodes)],
            "matches": [
                match for _, match in sorted(self._held.items(), key=lambda each: (each[0][:2], each[1]["players"]))
            ],
        }

    def _sample(self, matches: Iterator[tuple[Any, ...]], most: int, lines: int) -> None:
        most, lines = most + len(self._held), lines + self._work
        for key, deal, *_ in matches:
            size = self._texts.size + 10 * len(self._texts.nodes) + 50 * self._moves
            if len(self._held) >= most or self._work > lines or size > _CHARACTERS:
                return
            self._hold(key, deal)

    @property
    def _work(self) -> int:
        return self._texts.read + 50 * self._moves

    def _hold(self, key: str, deal: int, asked: bool = False) -> bool:
        if key not in self._homes:
            return False
        at, condition, lineup = self._homes[key]
        result = next(self._record.results(lineup, range(deal, min(deal + 1, condition.matches))), None)
        if result and (at, deal, key) not in self._held and (asked or result.rounds <= _LONGEST):
            if at not in self._games:
                identity = self._identity.get(identity_key(condition.label), {})
                self._games[at] = stored_game(identity.get("settings", {}))
            self._held[at, deal, key] = self._match(condition, lineup, result, self._games[at], asked)
        return result is not None

    def _match(
        self, condition: Condition, lineup: Lineup, result: StoredMatch, game: Game[Any, Any] | None, asked: bool
    ) -> dict[str, Any]:
        history = history_of(result, condition)
        steps: dict[int, dict[str, Any]] = defaultdict(lambda: {"moves": [], "calls": []})
        for move, played in moves_as_played(history, matrix_of(condition)):
            kept = {key: value for key, value in move.items() if key not in ("step", "round", "action", "chance")}
            steps[move["step"]]["round"] = move["round"]
            steps[move["step"]]["moves"].append(kept | ({"played": played} if played != move["move"] else {}))
        turns, calls = len(steps), list(self._record.all_calls(lineup, range(result.deal, result.deal + 1)))
        for call in (each for each in calls if each.branch <= 0):  # A fork is another match.
            steps[min(call.step, turns)]["calls"].append(self._call(call))
        seen = views(game, condition.seed, result, history) if game and (asked or turns <= _VIEWED) else None
        for step, own in enumerate(seen or ()):
            steps[step]["views"] = [*map(self._texts.add, own)]
        self._moves += len(history["moves"])
        named = label({key: value for key, value in condition.label.items() if key != "game"})
        return {
            "id": lineup.match(result.deal),
            "game": ", ".join(dict.fromkeys(filter(None, [condition.game["title"], named]))),
            "deal": result.deal,
            "players": lineup.players,
            "roles": history.get("study", {}).get("roles"),
            "payoffs": payoffs_of(result),
            "status": result.status,
            "faults": json.loads(result.faults or "null"),
            "invalid": any(call.status in _UNUSABLE and call.number >= 0 for call in calls),
            "steps": [steps[step] for step in range(turns + 1)],
        }

    def _call(self, call: StoredCall) -> dict[str, Any]:
        plain = ("seat", "purpose", "status", "input_tokens", "output_tokens", "thinking_tokens", "usd", "seconds")
        options, probabilities = (json.loads(each or "null") for each in (call.options, call.probabilities))
        return {key: getattr(call, key) for key in plain} | {
            "messages": [[each["role"], self._texts.add(_said(each))] for each in json.loads(call.messages)],
            "set_aside": call.number < 0,
            "thinking": self._texts.add(call.thinking) if call.thinking else None,
            "reply": self._texts.add(call.reply),
            "tools": self._texts.add(call.tool_use) if call.tool_use else None,
            "scores": [*zip(options, probabilities, strict=False)] if options and probabilities else None,
        }


def _said(message: Mapping[str, Any]) -> str:
    more = {key: value for key, value in message.items() if key not in ("role", "content")}
    return "\n".join(filter(None, [message.get("content"), json.dumps(more, ensure_ascii=False) * bool(more)]))
