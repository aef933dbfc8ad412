"""A recorded move, with the prompt that led to it cut into rules, payoffs, past rounds and messages."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arena.agents.llm.messages import Messages
from arena.agents.llm.player import ModelPlayer
from arena.common.errors import InputError
from arena.config.loading import from_run
from arena.config.trust import Trust
from arena.engine.match import replayed
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import MoveKind, Speech
from arena.games.rules import View
from arena.games.text import quoted
from arena.plugins.entrant import Entrant
from arena.record.folder import RunFolder
from arena.record.stored_formats import history_of
from arena.runner.plan import Plan
from arena.tasks.attribute.prompts import Piece, cut, cutter


class Recorded(NamedTuple):
    about: dict[str, Any]
    entrant: Entrant
    messages: Messages
    pieces: list[Piece]
    asked: MoveKind
    move: Any


def stored_plan(folder: RunFolder, llm: dict[str, Any], trust: Trust) -> tuple[Plan, Trust]:
    """A run's plan with `llm` laid over its settings, and the trust that its models must pass to be called."""
    with folder.reading() as record:
        if (stored := record.note("config", {})).get("task") != "play":
            raise InputError(f"{folder.path} holds no tournament, so it has no move to explain")
    config, sources = from_run(folder, stored, {"llm": llm}, trust)
    trust, sources.trust = sources.trust, sources.trust.offline()
    return Plan(config, sources), trust


def recorded(
    plan: Plan, folder: RunFolder, match: str | int, round: int, step: int | None, seat: int | None
) -> Recorded:
    """The seat's first move in that round, or at that step."""
    with folder.reading() as record:
        matchup, deal = plan.find(match) if match != 0 else _first_of_a_model(plan)
        lineup, deals = matchup.lineup, range(deal, deal + 1)
        condition = next(each for each in plan.conditions if lineup in each.lineups)
        results, calls = [*record.results(lineup, deals)], [*record.calls(lineup, deals)]
    if not results:
        raise InputError(f"that match has not been played yet; arena run {folder.path} goes on")
    history, said = history_of(results[0], condition), []
    for move, (view, action) in zip(history["moves"], replayed(matchup, deal, history), strict=True):
        assert view.asked is not None
        spoken = isinstance(view.asked, Speech)
        when = move["step"] == step if step is not None else move["round"] == round and not spoken
        if when and move["source"] == "model" and seat in (None, view.seat):
            break
        said += [action] * spoken
    else:
        who, moment = (
            "any seat" if seat is None else f"seat {seat}",
            f"in round {round}" if step is None else f"at step {step}",
        )
        raise InputError(
            f"no model made a move in {who} {moment} of {lineup.match(deal)}; arena export RUN moves lists them"
        )
    own = [each for each in calls if (each.branch, each.step, each.seat) == (0, move["step"], view.seat)]
    messages = json.loads(next((each for each in reversed(own) if each.purpose in ("move", "retry")), own[-1]).messages)
    player, name = matchup.players[view.seat], lineup.players[view.seat]
    assert isinstance(player, ModelPlayer)
    entrant = Entrant(name, ModelPlayer(player.model, player.given), {"model": player.model})
    about = {"match": lineup.match(deal), "round": move["round"], "step": move["step"], "seat": view.seat}
    return Recorded(about, entrant, messages, [*_pieces(messages, view, said)], view.asked, action)


def _first_of_a_model(plan: Plan) -> tuple[Any, int]:
    for matchup in plan.matchups.values():
        if matchup.has_models:
            return matchup, 0
    raise InputError("no model played in that run")


def _pieces(messages: Messages, view: View, said: Sequence[str]) -> Iterator[Piece]:
    """The question and the form of the reply always stay."""
    assert view.asked is not None
    words, rules = view.words, view.words.rules.split("\n")
    kinds: dict[str, str | None] = dict.fromkeys(rules, "rule")
    kinds |= dict.fromkeys(rules[1:-1] if isinstance(view.game, RepeatedGame) else (), "payoff")
    kinds |= {each: "message" if any(quoted(text) in each for text in said) else "history" for each in words.events}
    kinds |= dict.fromkeys([words.question, view.asked.describe(view.game.prompt_language)])
    known = "|".join(map(re.escape, sorted(filter(None, kinds), key=len, reverse=True)))
    for at, message in enumerate(messages):
        parts = re.split(rf"({known})(\s*)", message.get("content") or "")
        other = "system" if message["role"] == "system" else "note"
        for between, text, space in zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True):
            yield from cut(Piece(at, between, other), cutter("sentences"))
            piece = Piece(at, text + space, kinds.get(text))
            yield from cut(piece, cutter("sentences")) if piece.kind == "rule" else [piece] * bool(text)
