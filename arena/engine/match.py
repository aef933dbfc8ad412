"""A match under way, played through the PettingZoo adapter. It can be forked at any turn."""

import asyncio
import copy
import json
from collections import Counter
from collections.abc import Coroutine, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from arena.agents.human import Human
from arena.agents.inspection import reads_labels
from arena.agents.llm.messages import Call
from arena.agents.llm.modules.reflect import Reflect
from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Decision, NoMove
from arena.calls.live import Caller
from arena.common.errors import IllegalMoveError, InputError
from arena.engine.assistants import consulted
from arena.engine.forecasts import Forecasts
from arena.engine.matchup import Matchup
from arena.games.environment import Environment, replay
from arena.games.luck import Deal, Luck
from arena.games.moves import MoveKind
from arena.games.rules import View, checked_payoffs
from arena.record.design import HOUSE
from arena.record.history import CHANCE, LABELS, SAMPLE, History, Move, Observation, StoredMatch, draws_of, encode

MAX_STEPS = 1_000_000

Lessons = Sequence[str | None]  # By seat.


def no_calls(branch: int, step: int, seat: int) -> Any:
    """The caller for scripted players, which call no model."""


class Match:
    """One deal of a matchup, from its first turn to its last."""

    def __init__(self, matchup: Matchup, deal: int, caller: Caller, lessons: Lessons = ()) -> None:
        self.matchup, self.deal, self._caller = matchup, deal, caller
        self.game = matchup.game.presented(deal)
        self.environment = Environment(self.game)
        self.environment.consultant = lambda: None
        self.environment.reset(matchup.seed, {"deal": deal})
        self.players = [player.seated(self.game, seat) for seat, player in enumerate(matchup.players)]
        self._models = [isinstance(player, ModelPlayer) for player in self.players]
        for reflection, learned in zip(self._reflections(), lessons, strict=False):
            if reflection:
                reflection.lessons = learned
        for observer in matchup.observers:
            observer.before(self)
        for player in self.players:
            player.dealt(deal)
        self._forecasts = Forecasts()
        self._luck = Deal(matchup.seed, deal)
        # A script has the same luck against everyone in a deal. A model's every match is a sample of its own.
        self._streams = [matchup.lineup.match(deal) if is_model else "" for is_model in self._models]
        self._decided: Counter[tuple[int, str]] = Counter()
        self.moves: list[Move] = []
        self.faults: dict[int, str] = {}
        self.branch = self.step = self._rounds = 0
        self.luck: set[int | str] = set()  # The sources that might have made another deal go otherwise.
        if matchup.has_models or matchup.has_human:
            self.luck.add(SAMPLE)
        self.luck.update(matchup.seats_with_own_dice)
        if matchup.game.presentations > 1 and (matchup.game.usual_matches or any(map(reads_labels, matchup.players))):
            self.luck.add(LABELS)

    @property
    def over(self) -> bool:
        return bool(self.faults) or not (self.environment.asked or self.environment.consulting)

    @property
    def round(self) -> int:
        return self.game.round(self.environment.position)

    @property
    def payoffs(self) -> Sequence[float] | None:
        """Each seat's payoff, or None if the match is void. A reply that was cut off or refused never forfeits it."""
        if not self.faults:
            return checked_payoffs(self.game, self.environment.position)
        lost = self.matchup.on_invalid == "forfeit" and set(self.faults.values()) == {"invalid"}
        return self.game.forfeit(self.environment.position, [*self.faults]) if lost else None

    @property
    def replaced(self) -> set[int]:
        """The seats that had a move made for them."""
        return {move["seat"] for move in self.moves if move["source"] == "fallback"}

    def _reflections(self) -> Iterator[Reflect | None]:
        return (player.reflection if isinstance(player, ModelPlayer) else None for player in self.players)

    def aside(self, branch: int, view: View) -> tuple[Luck, Call]:
        """The luck and the call for a question that is no part of the game."""
        luck = self._next_luck(view.seat, f"{self._streams[view.seat]} aside {branch}")
        return luck, self._caller(branch, self.step, view.seat)

    def _next_luck(self, seat: int, stream: str) -> Luck:
        """The luck of a seat's next decision, by its own count of them. A count of steps would betray secret turns."""
        self._decided[seat, stream] += 1
        return self._luck.decision(seat, self._decided[seat, stream] - 1, stream)

    async def all_of(self, work: list[Coroutine[Any, Any, Any]]) -> list[Any]:
        """The results of the coroutines, which run at once if there are models to wait for."""
        if len(work) < 2 or not self.matchup.has_models:
            return [await coroutine for coroutine in work]
        tasks = [asyncio.create_task(coroutine) for coroutine in work]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def fork(self, branch: int) -> Self:
        """A copy that goes on with the same luck. Its calls are stored apart, under the branch's number."""
        twin = copy.copy(self)
        twin.environment, twin.players = self.environment.copy(), copy.deepcopy(self.players)
        twin.moves, twin.faults, twin.branch, twin._decided = list(self.moves), {}, branch, self._decided.copy()
        return twin

    async def play(self, until: float = np.inf) -> None:
        """Play to the end, or to the start of a round."""
        while not self.over and self.round < until:
            self.apply(await self.decide())

    async def decide(self) -> dict[int, Decision]:
        """What each seat that is asked decides. If one makes no move, the match is over."""
        if self.environment.consulting:
            await self._consult()
            return {}
        asked = self.environment.asked
        if self.step == MAX_STEPS:
            raise InputError(f"a match of {self.game.title} has not ended after {MAX_STEPS:,} turns; check its rules")
        self._rounds = self.round
        if len(asked) > 1 and sum(self._models[seat] for seat in asked) > 1:
            decisions = await self.all_of([self.decision_of(seat) for seat in asked])
        else:
            decisions = [await self.decision_of(seat) for seat in asked]
        made = {}
        for seat, decision in zip(asked, decisions, strict=True):
            if isinstance(decision, Decision):
                made[seat] = decision
            elif asked[seat].missing is not None:
                made[seat] = Decision(asked[seat].missing, "missing")
            elif self.matchup.on_invalid == "random":
                made[seat] = Decision(asked[seat].random(self._luck.decision(seat, self.step, "fallback")), "fallback")
            else:
                self.faults[seat] = decision.reason
        return made

    async def _consult(self) -> None:
        """Put the rules' questions to their models before the next move, under the deal's luck, which players share."""
        assistants, call = self.matchup.assistants, self._caller(self.branch, self.step, HOUSE)
        while turn := self.environment.consulting:
            luck = self._luck.chance(turn.purpose, turn.index)
            work = [consulted(assistants[question.role], question, luck.bits(), call) for question in turn.consults]
            self.environment.resume(tuple(await self.all_of(work)))

    async def decision_of(self, seat: int) -> Decision | NoMove:
        """What one seat that is asked decides."""
        view, luck = self.environment.view(seat), self._next_luck(seat, self._streams[seat])
        try:
            decision = await self.players[seat].decide(view, luck, self._caller(self.branch, self.step, view.seat))
        except IllegalMoveError as error:
            name = self.matchup.lineup.players[seat]
            raise InputError(f"{name} made an illegal move in {self.game.title}: {error}") from None
        if luck.used and not self._models[seat]:
            self.luck.add(seat)
        return decision

    def apply(self, made: Mapping[int, Decision]) -> None:
        if self.faults or not made:
            return
        environment = self.environment
        turn = [recorded(self.step, self._rounds, seat, environment.asked[seat], made[seat]) for seat in made]
        if environment.draws:
            turn[0]["chance"], environment.draws = environment.draws, []
            self.luck.add(CHANCE)
        if self.matchup.forecasts:
            self._forecasts = self._forecasts.after(environment, made)
        self.moves += turn
        self.step += 1
        for decision in made.values():
            environment.step(decision.move)

    async def _reflect(self, seat: int) -> str | None:
        player, view = self.players[seat], self.environment.view(seat)
        if not isinstance(player, ModelPlayer) or not player.reflection:
            return None
        if not self.faults:
            payoff = self.game.payoffs(self.environment.position)[seat]
            await player.reflection.learn(player.deliberation(view, *self.aside(self.branch, view)), payoff)
        return player.reflection.lessons

    async def _with_extras(self, observation: Observation) -> Observation:
        """A copy of the observation, with the forecasts' scores, the observers' findings and the players' lessons."""
        observation = observation.copy()
        measures = observation.get("measures", {}) | self._forecasts.measures(self.game.seats)
        for observer in self.matchup.observers:
            observed = await observer.after(self)
            measures |= observed.get("measures", {})
            observation.update(observed)
        if measures:
            observation["measures"] = measures
        if self.matchup.reflects:
            observation["lessons"] = await self.all_of([self._reflect(seat) for seat in range(self.game.seats)])
        return observation

    def history(self) -> History:
        luck = self.luck | {CHANCE} if self.environment.draws else self.luck
        return History(moves=self.moves, chance=self.environment.draws, luck=sorted(luck, key=str))

    async def result(self, history: History, study: Observation) -> StoredMatch:
        """The match as it is stored once it is over, with what its game's study observed."""
        game, faults, payoffs = self.game, self.faults, self.payoffs
        status = "void" if payoffs is None else "forfeit" if faults else "finished"
        study = await self._with_extras(study)
        for seat, player in enumerate(self.players):
            if isinstance(player, Human) and not faults:
                view = self.environment.view(seat)
                await player.show(view, self._caller(self.branch, self.step, view.seat))
        if study:
            history["study"] = study
        return StoredMatch(
            self.deal,
            status,
            json.dumps([faults.get(seat) for seat in range(game.seats)]) if faults else None,
            None if payoffs is None else np.array(payoffs, "<f8").tobytes(),
            self._rounds,
            False,
            encode(history),
        )


def replayed(matchup: Matchup, deal: int, history: History) -> Iterator[tuple[View, Any]]:
    """Each move of a stored match, after the view in which it was made."""
    environment = replay(matchup.game, matchup.seed, deal, draws_of(history))
    for move in history["moves"]:
        action = environment.asked[move["seat"]].check(move["action"])
        yield environment.view(move["seat"]), action
        environment.step(action)


def recorded(step: int, round: int, seat: int, asked: MoveKind, decision: Decision) -> Move:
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
        shares = sorted(decision.probabilities.items())
        move["probabilities"] = {str(asked.name(option)): share for option, share in shares}
    if decision.legal_mass is not None:
        move["legal_mass"] = decision.legal_mass
    if decision.notes:
        move["notes"] = dict(decision.notes)
    return move
