"""A recorded move, with the prompt that led to it cut into rules, payoffs, past rounds and messages."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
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
from arena.tasks.attribute.findings import ExplainedMove
from arena.tasks.attribute.prompts import Piece, cut, cutter


class RecordedMove(NamedTuple):
    """A model's move in a stored match, with the prompt that it answered."""

    description: ExplainedMove
    entrant: Entrant
    messages: Messages
    pieces: list[Piece]
    asked: MoveKind
    move: Any


def stored_plan(folder: RunFolder, llm: Mapping[str, object], trust: Trust) -> tuple[Plan, Trust]:
    """A run's plan with `llm` laid over its settings, and the trust that its models must pass to be called."""
    with folder.reading() as record:
        if (stored := record.note("config", {})).get("task") != "play":
            raise InputError(f"{folder.path} holds no tournament, so it has no move to explain")
    config, sources = from_run(folder, stored, {"llm": llm}, trust)
    trust_for_calls, sources.trust = sources.trust, sources.trust.offline()
    return Plan(config, sources), trust_for_calls


def recorded_move(
    plan: Plan, folder: RunFolder, match: str | int, round: int, step: int | None, seat: int | None
) -> RecordedMove:
    """A model's first move in a round, or its move at a step if one is given. Without a seat, any model's will do."""
    first_with_a_model = next((matchup for matchup in plan.matchups.values() if matchup.has_models), None)
    matchup, deal = plan.find(match) if match != 0 else (first_with_a_model, 0)
    if matchup is None:
        raise InputError("no model played in that run, so it has no prompt to explain; name a run that has a model")
    lineup, deals, match_id = matchup.lineup, range(deal, deal + 1), matchup.lineup.match(deal)
    with folder.reading() as record:
        results, calls = [*record.results(lineup, deals)], [*record.calls(lineup, deals)]
    if not results:
        raise InputError(f"match {match_id} has not been played yet; arena run {folder.path} goes on with the run")
    condition = next(condition for condition in plan.conditions if lineup in condition.lineups)
    history, speeches = history_of(results[0], condition), []
    for move, (view, action) in zip(history["moves"], replayed(matchup, deal, history), strict=True):
        assert view.asked is not None
        is_speech = isinstance(view.asked, Speech)
        is_due = move["step"] == step if step is not None else move["round"] == round and not is_speech
        if is_due and move["source"] == "model" and seat in (None, view.seat):
            break
        if is_speech:
            speeches.append(action)
    else:
        who = "any seat" if seat is None else f"seat {seat}"
        when = f"in round {round}" if step is None else f"at step {step}"
        raise InputError(f"no model made a move in {who} {when} of {match_id}; arena export RUN moves lists them")
    if "probabilities" in move and "legal_mass" not in move:
        raise InputError(
            f"that move of {match_id} was drawn from probabilities that the model stated, so its prompt asks for no "
            "move to explain; name a run that was played with llm.decide=generate or score"
        )
    calls = [call for call in calls if (call.branch, call.step, call.seat) == (0, move["step"], view.seat)]
    last_call = next((call for call in reversed(calls) if call.purpose in ("move", "retry")), calls[-1])
    messages = json.loads(last_call.messages)
    player = matchup.players[view.seat]
    assert isinstance(player, ModelPlayer)
    entrant = Entrant(lineup.players[view.seat], ModelPlayer(player.model, player.given), {"model": player.model})
    name, shown, step = view.asked.name(action), view.asked.show(action), move["step"]
    description = ExplainedMove(match=match_id, round=move["round"], step=step, seat=view.seat, move=name, shown=shown)
    return RecordedMove(description, entrant, messages, [*_pieces(messages, view, speeches)], view.asked, action)


def _pieces(messages: Messages, view: View, speeches: Sequence[str]) -> Iterator[Piece]:
    """A move's prompt, cut into pieces of each kind. The question and the form of the reply are never left out."""
    assert view.asked is not None
    rules = view.words.rules.split("\n")
    kinds: dict[str, str | None] = dict.fromkeys(rules, "rule")
    if isinstance(view.game, RepeatedGame):
        kinds |= dict.fromkeys(rules[1:-1], "payoff")
    for event in view.words.events:
        kinds[event] = "message" if any(quoted(speech) in event for speech in speeches) else "history"
    kinds |= dict.fromkeys([view.words.question, view.asked.describe(view.game.phrasebook)])
    known = "|".join(map(re.escape, sorted(filter(None, kinds), key=len, reverse=True)))
    for index, message in enumerate(messages):
        parts = re.split(rf"({known})(\s*)", message.get("content") or "")
        other_kind = "system" if message["role"] == "system" else "note"
        for between, text, space in zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True):
            yield from cut(Piece(index, between, other_kind), cutter("sentences"))
            piece = Piece(index, text + space, kinds.get(text))
            if piece.kind == "rule":
                yield from cut(piece, cutter("sentences"))
            elif text:
                yield piece
