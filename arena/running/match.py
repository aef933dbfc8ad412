"""Play one match through the PettingZoo adapter."""

import asyncio
import json
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from arena.agents.llm.messages import Call
from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Decision, NoMove
from arena.games.environment import Environment
from arena.games.errors import IllegalMoveError, InputError
from arena.games.luck import Deal
from arena.games.moves import MoveKind
from arena.games.rules import View
from arena.record.history import History, Move, Result, encode
from arena.running.plan import Fixture

MAX_STEPS = 1_000_000

Caller = Callable[[int, View], Call]  # Gives the way to call models for the decision at a step.


async def play_match(fixture: Fixture, deal: int, caller: Caller) -> Result:
    game = fixture.game.presented(deal)
    environment = Environment(game)
    environment.reset(fixture.seed, {"deal": deal})
    players = [player.seated(game, seat) for seat, player in enumerate(fixture.players)]
    models = [isinstance(player, ModelPlayer) for player in players]
    luck = Deal(fixture.seed, deal)
    # A script has the same luck against everyone in a deal. A model's every match is a sample of its own.
    streams = [fixture.lineup.match(deal) if is_model else "" for is_model in models]
    moves: list[Move] = []
    faults: dict[int, str] = {}
    rounds = 0

    async def decide(step: int, seat: int) -> Decision | NoMove:
        view = environment.view(seat)
        try:
            return await players[seat].decide(view, luck.decision(seat, step, streams[seat]), caller(step, view))
        except IllegalMoveError as error:
            raise InputError(f"{fixture.lineup.players[seat]} made an illegal move in {game.title}: {error}") from None

    for step in range(MAX_STEPS):
        asked = environment.asked
        if not asked:
            break
        rounds = game.round(environment.position)
        if sum(models[seat] for seat in asked) > 1:
            decisions = await _together([decide(step, seat) for seat in asked])
        else:
            decisions = [await decide(step, seat) for seat in asked]
        made = {}
        for seat, decision in zip(asked, decisions, strict=True):
            if isinstance(decision, Decision):
                made[seat] = decision
            elif fixture.on_invalid == "random":
                made[seat] = Decision(asked[seat].random(luck.decision(seat, step, "fallback")), "fallback")
            else:
                faults[seat] = decision.reason
        if faults:
            break
        turn = [_recorded(step, rounds, seat, asked[seat], decision) for seat, decision in made.items()]
        if environment.draws:
            turn[0]["chance"], environment.draws = environment.draws, []
        moves += turn
        for decision in made.values():
            environment.step(decision.move)
    else:
        raise InputError(f"a match of {game.title} has not ended after {MAX_STEPS:,} turns; check its rules")

    payoffs: Sequence[float] | None = game.payoffs(environment.position)
    status = "finished"
    if faults:
        # A reply that was cut off or refused is no illegal move, so it is never a loss.
        lost = fixture.on_invalid == "forfeit" and set(faults.values()) == {"invalid"}
        status, payoffs = ("forfeit", game.forfeit(environment.position, [*faults])) if lost else ("void", None)
    return Result(
        deal,
        status,
        json.dumps([faults.get(seat) for seat in range(game.seats)]) if faults else None,
        None if payoffs is None else np.array(payoffs, "<f8").tobytes(),
        rounds,
        False,
        encode(History(moves=moves, chance=environment.draws)),
    )


async def _together(work: list[Coroutine[Any, Any, Decision | NoMove]]) -> list[Decision | NoMove]:
    tasks = [asyncio.create_task(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def replayed(fixture: Fixture, deal: int, moves: Iterable[Move]) -> Iterator[tuple[View, Any]]:
    """Each move of a stored match, after the view in which it was made."""
    environment = Environment(fixture.game.presented(deal))
    environment.reset(fixture.seed, {"deal": deal})
    for move in moves:
        action = environment.asked[move["seat"]].check(move["action"])
        yield environment.view(move["seat"]), action
        environment.step(action)


def no_calls(step: int, view: View) -> Any:
    """The caller of a script."""


def play_scripted(fixture: Fixture, deals: Sequence[int]) -> list[Result]:
    """Matches without a model never wait, so they need no event loop."""
    results = []
    for deal in deals:
        try:
            play_match(fixture, deal, no_calls).send(None)
        except StopIteration as end:
            results.append(end.value)
    return results


def _recorded(step: int, round: int, seat: int, asked: MoveKind, decision: Decision) -> Move:
    action = decision.move
    move = Move(
        step=step,
        round=round,
        seat=seat,
        action=action,
        move=asked.name(action),
        shown=asked.show(action),
        source=decision.source,
    )
    if decision.probabilities is not None:
        move["probabilities"] = {str(asked.name(each)): share for each, share in sorted(decision.probabilities.items())}
    if decision.legal_mass is not None:
        move["legal_mass"] = decision.legal_mass
    return move
