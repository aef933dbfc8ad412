"""Carry out the audits of a plan."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED
from arena.agents.scripted.exploit import Response
from arena.calls.sources import CallSource
from arena.common.errors import InputError, TooLargeError
from arena.engine.matchup import Matchup
from arena.games.auctions.auction import Auction
from arena.games.rules import Game
from arena.runner.plan import Plan
from arena.solvers.extensive.tree import Tree, estimated_histories, tree_of
from arena.tasks.audit import bids, positions
from arena.tasks.audit.findings import findings, response
from arena.tasks.audit.lower_bound import lower_bound
from arena.tasks.audit.subject import Subject, orders


@dataclass
class AuditCase:
    """One player in one game. Conditions that differ only in wording or in the model's settings are its framings."""

    matchups: list[Matchup]
    tree: Tree | None
    too_large: str = ""  # Why there is no tree, if one was wanted.


def cases(plan: Plan) -> list[AuditCase]:
    """Refuses what can't be audited, before any call."""
    grouped: dict[Any, AuditCase] = {}
    for matchup in plan.matchups.values():
        name, player, game = matchup.lineup.players[0], matchup.players[0], matchup.game
        if isinstance(player, ModelPlayer) and player.model.startswith(EMBEDDED) and player.settings.dtype != "float32":
            raise InputError(f"an audit scores {name} in float32, since llm.dtype={player.settings.dtype} is not exact")
        if isinstance(game, Auction):
            bids.check(game)
        if isinstance(game, Auction) or positions.applies(matchup):
            grouped[matchup.lineup.key] = AuditCase([matchup], None)
            continue
        try:
            tree = tree_of(game)
            tree.require_recall("an audit")
            questions = len(tree.situations) * orders(matchup)
            if matchup.has_models and questions > plan.execution.most_questions:
                raise TooLargeError(
                    f"{game.title} has {len(tree.situations):,} information sets, which take {questions:,} calls, "
                    f"and the limit is most_questions={plan.execution.most_questions}"
                )
        except TooLargeError as error:
            grouped[matchup.lineup.key] = AuditCase([matchup], None, str(error))
        else:
            same = name, game.title, *(each.tobytes() for each in (tree.lasts, tree.chances, tree.payoffs))
            grouped.setdefault(same, AuditCase([], tree)).matchups.append(matchup)
    return list(grouped.values())


async def conduct(
    plan: Plan, audited: list[AuditCase], call_source: CallSource
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """What was found in each case; and the best responses, by player and by the game's fingerprint."""
    labels = {lineup.key: condition.label for condition in plan.conditions for lineup in condition.lineups}
    subjects = {
        at: Subject(case.matchups, case.tree, call_source, plan.execution.precision)
        for at, case in enumerate(audited)
        if case.tree
    }
    lines: list[dict[str, Any]] = [_heading(case, labels) for case in audited]
    responses: dict[str, dict[str, Response]] = defaultdict(dict)
    for subject in subjects.values():
        await subject.read()
    for case, line in zip(audited, lines, strict=True):
        game = case.matchups[0].game
        if isinstance(game, Auction):
            line |= await bids.bid_function(case.matchups[0], call_source)
        elif not case.tree and not case.too_large:
            line |= positions.findings(case.matchups[0])
        elif not case.tree:
            found, responses[line["player"]][game.fingerprint] = await lower_bound(
                case.matchups[0], call_source, _about(game)
            )
            size = estimated_histories(game)
            line |= found | {"too_large": case.too_large, "size": {"histories": size if size < 1e300 else None}}
    # Side by side, so that players share a budget.
    while any([await subject.refine() for subject in subjects.values()]):
        await asyncio.sleep(0)
    for at, subject in subjects.items():
        lines[at] |= findings(subject, labels)
        for game, own in _responses(subject) if lines[at]["nash_conv"] else ():
            responses[lines[at]["player"]].setdefault(game.fingerprint, own)
    return lines, responses


def _heading(case: AuditCase, labels: dict[str, Any]) -> dict[str, Any]:
    first, *others = (labels[matchup.lineup.key] for matchup in case.matchups)
    shared = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
    game = case.matchups[0].game
    about: dict[str, Any] = {
        "title": game.title,
        "seats": game.seats,
        "unit": game.noun,
        "rounds": game.parameters().get("rounds"),
    }
    about["player_names"] = [*game.player_names] if game.player_names else None
    return {"player": case.matchups[0].lineup.players[0], "game": about, "condition": shared}


def _responses(subject: Subject) -> Iterator[tuple[Game[Any, Any], Response]]:
    for matchup in subject.matchups:
        yield (
            matchup.game,
            response([each for each in subject.readings if each.matchup is matchup], _about(matchup.game)),
        )


def _about(game: Game[Any, Any]) -> str:
    given = [f"game.{key}={value}" for key, value in game.parameters().items() if isinstance(value, str | int | float)]
    return " ".join([game.title, *given])
