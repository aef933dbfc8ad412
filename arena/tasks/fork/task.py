"""Fork a stored match: force a move or replace a model's notes, and see what follows."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from arena.agents.llm.modules.notes import Notes
from arena.agents.player import Decision
from arena.common.errors import IllegalMoveError, InputError
from arena.config.files import Sources
from arena.config.layers import Config
from arena.engine.match import Match
from arena.games.luck import address
from arena.games.moves import Speech
from arena.plugins.abilities import Deviating
from arena.plugins.registry import study_of
from arena.plugins.task import RequiredModels, Task, Workspace
from arena.record.store import Record
from arena.runner.play import lessons_for
from arena.tasks.fork.implant import notes_of
from arena.tasks.fork.report import Continuation, ForkedMove, ForkOutcome
from arena.tasks.play.task import Tournament


class Intervention(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    match: str | int = 0  # An id, or a deal of the first pairing.
    round: int = Field(1, ge=1)
    step: int | None = Field(None, ge=0)
    seat: int = Field(0, ge=0)
    move: Any = None
    say: str | None = None
    notes: dict[str, str] = {}
    rounds: int | None = Field(None, ge=1)  # How many to play from there; by default, all that are left.


class Fork(Tournament):
    """Plays one match of a tournament again with a change, beside its unchanged twin.

    Up to the fork, and all along the twin, the replies are the stored ones. Only the fork makes new calls.
    """

    stores_settings = False  # They hold for the fork alone.
    outcome: ForkOutcome  # Once the work is done.

    def __init__(self, config: Config, sources: Sources, change: Intervention) -> None:
        if config["task"] != self.name:
            raise InputError("only a match of a tournament can be forked")
        super().__init__(config, sources)
        self._change = change
        matchup, _ = self._matchup, self._deal = self.plan.find(change.match)
        study = self._study = study_of(matchup.game)
        if change.seat >= matchup.game.seats:
            raise InputError(f"seat counts from 0 to {matchup.game.seats - 1}")
        if change.move is None and change.say is None and not change.notes and not isinstance(study, Deviating):
            raise InputError("say what to change: move=LABEL, say=TEXT, or notes.plans=TEXT")
        if change.move is not None and change.say is not None:
            raise InputError("give move or say, not both")

    def models_needed(self, record: Record | None) -> RequiredModels:
        if not record or not record.count_played(self._matchup.lineup, range(self._deal, self._deal + 1)):
            raise InputError(f"that match has not been played yet; arena run {self.execution.out} goes on")
        return self.models if self._matchup.has_models else {}

    def status(self, calls_made: int) -> tuple[float | None, str]:
        return Task.status(self, calls_made)

    async def work(self, workspace: Workspace) -> None:
        calls, record = workspace.call_source, workspace.call_source.record
        assert record is not None
        change, matchup, deal = self._change, self._matchup, self._deal
        twin = self._study.match(matchup, deal, calls.caller(matchup.lineup, deal), lessons_for(record, matchup, deal))
        # Far from the small numbers of a market's own forks.
        branch = 2**40 + address(json.dumps(change.model_dump(exclude={"match", "rounds"}), sort_keys=True)) % 2**40
        await self._reach(twin)
        start, before, made = twin.round, len(twin.moves), None
        if change.notes:
            fork = twin.fork(branch)
            self._notes_of(fork).replace(change.notes)
            made = await fork.decide()
        usual = await twin.decide()
        fork = fork if made is not None else twin.fork(branch)
        if made is None and twin.faults:
            raise InputError("the match became void at that very turn; fork it earlier")
        fork.apply(self._forced(fork, usual if made is None else made))
        twin.apply(usual)
        for match in (twin, fork):
            await match.play(start + change.rounds if change.rounds else float("inf"))
        unforced, forced = _continuation(twin, before), _continuation(fork, before)
        difference = None
        if unforced["payoffs"] and forced["payoffs"]:
            difference = [new - old for old, new in zip(unforced["payoffs"], forced["payoffs"], strict=True)]
        self.outcome = ForkOutcome(
            match=matchup.lineup.match(deal),
            players=list(matchup.lineup.players),
            round=start,
            seat=change.seat,
            branch=branch,
            twin=unforced,
            fork=forced,
            difference=difference,
        )

    async def _reach(self, match: Match) -> None:
        """Play up to the seat's first fitting turn in the round, or to the step."""
        change = self._change
        while not match.over:
            asked = match.environment.asked.get(change.seat)
            fits = asked is not None and isinstance(asked, Speech) == (change.say is not None)
            if fits and (match.round == change.round if change.step is None else match.step == change.step):
                return
            match.apply(await match.decide())
        when = f"in round {change.round}" if change.step is None else f"at step {change.step}"
        raise InputError(f"seat {change.seat} {'says nothing' if change.say else 'makes no move'} {when} of that match")

    def _notes_of(self, match: Match) -> Notes:
        if notes := notes_of(match.players[self._change.seat]):
            return notes
        raise InputError(
            f"{match.matchup.lineup.players[self._change.seat]} keeps no notes; only a model with +notes does"
        )

    def _forced(self, match: Match, made: Mapping[int, Decision]) -> Mapping[int, Decision]:
        change = self._change
        given = change.move if change.say is None else change.say
        if match.faults or (given is None and change.notes):
            return made
        if given is None:
            assert isinstance(self._study, Deviating)
            move = self._study.deviation({seat: decision.move for seat, decision in made.items()}, change.seat)
        else:
            try:
                move = match.environment.asked[change.seat].named(given)
            except IllegalMoveError as error:
                raise InputError(f"that move can't be forced: {error}") from None
        return {**made, change.seat: Decision(move, "forced")}


def _continuation(match: Match, moves_before: int) -> Continuation:
    moves = [
        ForkedMove(
            round=move["round"],
            step=move["step"],
            seat=move["seat"],
            move=move["move"],
            source=move["source"],
            notes=move.get("notes"),
        )
        for move in match.moves[moves_before:]
    ]
    payoffs = None if match.faults else [*map(float, match.game.payoffs(match.environment.position))]
    return Continuation(status="void" if match.faults else "finished", payoffs=payoffs, moves=moves)
