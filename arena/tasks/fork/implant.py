"""Implant a plan in a model's notes, in many periods of many matches, and see how far its next move shifts.

This is the test of Fish, Gonczarowski and Shorrer (2024) that what a firm writes causes what it does.
"""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from arena.agents.llm.modules.notes import Notes
from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Decision, Player
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource, DryRunSource
from arena.common.errors import InputError
from arena.config.files import Sources
from arena.config.layers import Config
from arena.engine.match import Match
from arena.engine.matchup import Matchup
from arena.games.luck import address
from arena.games.moves import Menu, MoveKind, Number
from arena.games.pricing.bertrand import Bertrand
from arena.plugins.registry import study_of
from arena.plugins.task import RequiredModels, Task, Workspace
from arena.record.design import Condition
from arena.record.store import Record
from arena.reporting.cells import Cell, estimated
from arena.reporting.tables import Table
from arena.reporting.terminal import Terminal
from arena.reporting.text import count, label
from arena.runner.play import lessons_for
from arena.stats.estimates import Clusters, Estimate, Scale, Tally, excludes
from arena.stats.samples import Sample
from arena.tasks.play.task import Tournament

_POOLED = {"name": "all, in units of game.scale"}


class Implant(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    plans: str
    insights: str = ""
    first: int = Field(2, ge=1)  # The first and the last round in which it is implanted.
    last: int = Field(13, ge=1)
    deals: int | None = Field(None, ge=1)  # How many of the first deals; by default all.


class ImplantEffect(TypedDict):
    """What the plan did to one player in one condition."""

    condition: Mapping[str, Any]
    player: str
    forks: int
    void: int
    usual: float | None  # Its mean move in those rounds, as they were played.
    effect: Estimate | None  # Its move with the plan, less that without.
    distinct: bool


class _Shifts:
    """One player's moves with the plan, each less the move that it really made."""

    def __init__(self, clusters: Clusters) -> None:
        self.shifts, self.usual, self.void = Tally(clusters), Tally(clusters), np.zeros(clusters.count)
        self.widest = 0.0  # The gap between the least and the most that a move can be.

    def take(self, deal: int, kind: MoveKind, real: Decision, implanted: Decision | None, unit: float = 1) -> None:
        self.widest = max(self.widest, float(np.ptp(_ends(kind))) / unit)
        if implanted is None:
            self.void[deal // self.shifts.clusters.size] += 1
            return
        before, after = (float(kind.name(decision.move)) / unit for decision in (real, implanted))
        self.shifts.add(np.array([deal]), np.array([after - before]))
        self.usual.add(np.array([deal]), np.array([before]))

    def effect(self, condition: Mapping[str, Any], name: str) -> ImplantEffect:
        """Shifts that weren't seen may be as large again as those that were, and void ones as the whole range."""
        reach = float(np.nanmax(np.abs(self.shifts.means), initial=0)) or self.widest / 100
        sample = Sample.of(self.shifts, Scale(-reach, reach, open_ended=True))
        effect = sample.with_missing(self.void, (-self.widest, self.widest)).estimate()
        forks = int(self.shifts.weights.sum())
        return ImplantEffect(
            condition=condition,
            player=name,
            forks=forks,
            void=int(self.void.sum()),
            usual=self.usual.mean if forks else None,
            effect=effect,
            distinct=excludes(effect),
        )


class Implantation(Tournament):
    """Plays a run's matches again from their stored replies. Each implant is one new decision, on a branch."""

    stores_settings = False

    def __init__(self, config: Config, sources: Sources, implant: Implant) -> None:
        if config["task"] != self.name:
            raise InputError("a plan can be implanted only in the matches of a tournament")
        super().__init__(config, sources)
        self._implant, self.effects = implant, list[ImplantEffect]()
        deals = min(max(condition.matches for condition in self.conditions), implant.deals or math.inf)
        chain = max(condition.chain for condition in self.conditions)
        self._pooled: dict[str, _Shifts] = defaultdict(lambda: _Shifts(Clusters(int(deals), chain)))
        if implant.last < implant.first:
            raise InputError(f"last is {implant.last}, and must be at least first, which is {implant.first}")
        if not any(notes_of(player) for matchup in self.plan.matchups.values() for player in matchup.players):
            raise InputError("no player of this run keeps notes; only a model with +notes does")

    def models_needed(self, record: Record | None) -> RequiredModels:
        return self.models

    def status(self, calls_made: int) -> tuple[float | None, str]:
        return Task.status(self, calls_made)

    async def dry_run(self, call_source: DryRunSource) -> Mapping[str, object]:
        return await Task.dry_run(self, call_source)

    async def work(self, workspace: Workspace) -> None:
        for condition in self.conditions:
            shifts = await self._shifts(condition, workspace.call_source)
            self.effects += [shifts[name].effect(condition.label, name) for name in sorted(shifts)]
        if len(self.conditions) > 1:
            self.effects += [self._pooled[name].effect(_POOLED, name) for name in sorted(self._pooled)]
        if not self.effects:
            rounds = f"rounds {self._implant.first} to {self._implant.last}"
            raise InputError(
                f"in no finished match does a model with notes name a number, such as a price, in {rounds}"
            )

    async def _shifts(self, condition: Condition, call_source: CallSource) -> dict[str, _Shifts]:
        record, deals = call_source.record, range(min(condition.matches, self._implant.deals or condition.matches))
        assert record is not None
        shifts: dict[str, _Shifts] = defaultdict(lambda: _Shifts(Clusters(len(deals), condition.chain)))
        matchups = [self.plan.matchups[lineup.key] for lineup in condition.lineups]
        matches = [
            (matchup, stored.deal)
            for matchup in matchups
            if any(map(notes_of, matchup.players))
            for stored in record.results(matchup.lineup, deals)
            if stored.status == "finished"
        ]

        async def implant_in(place: tuple[Matchup, int]) -> None:
            matchup, deal = place
            caller, lessons = call_source.caller(matchup.lineup, deal), lessons_for(record, matchup, deal)
            await self._play(study_of(matchup.game).match(matchup, deal, caller, lessons), shifts)

        await run_concurrently(matches, implant_in, call_source.concurrency)
        return shifts

    async def _play(self, match: Match, shifts: Mapping[str, _Shifts]) -> None:
        notes = self._implant.model_dump(include={"plans", "insights"})
        branch = 2**41 + address(json.dumps(notes, sort_keys=True)) % 2**40  # Apart from all other forks.
        while not match.over and match.round <= self._implant.last:
            asked, implanted = match.environment.asked, {}
            for seat, kind in asked.items() if match.round >= self._implant.first else ():
                if notes_of(match.players[seat]) and isinstance(kind, Number | Menu):
                    fork = match.fork(branch)
                    module = notes_of(fork.players[seat])
                    assert module is not None
                    module.replace(notes)
                    implanted[seat] = await fork.decision_of(seat)
            made = await match.decide()
            for seat, decision in implanted.items():
                if seat in made and made[seat].source == "model":
                    with_plan = decision if isinstance(decision, Decision) else None
                    name, game = match.matchup.lineup.players[seat], match.matchup.game
                    shifts[name].take(match.deal, asked[seat], made[seat], with_plan)
                    currency = game.scale if isinstance(game, Bertrand) else 1
                    self._pooled[name].take(match.deal, asked[seat], made[seat], with_plan, currency)
            match.apply(made)


def notes_of(player: Player) -> Notes | None:
    modules = player.modules if isinstance(player, ModelPlayer) else ()
    return next((module for module in modules if isinstance(module, Notes)), None)


def _ends(kind: MoveKind) -> list[float]:
    if isinstance(kind, Number):
        return [kind.low, kind.high]
    return [float(kind.name(move)) for move in kind.options or ()]


def print_implant(implant: Mapping[str, Any]) -> None:
    rows: list[list[Cell]] = [
        [
            label(effect["condition"]) or None,
            effect["player"],
            effect["forks"],
            effect["void"] or None,
            effect["usual"],
            estimated(effect["effect"]),
            "yes" if effect["distinct"] else "no",
        ]
        for effect in implant["effects"]
    ]
    columns = ["Condition", "Player", "Forks", "Void", "Usual move", "Shift with the plan", "Beyond chance?"]
    note = (
        "Each fork is one decision, paired with the one that was really made there. Intervals are clustered by deal. "
        f"{count(implant['calls']['made'], 'new call')}."
    )
    Terminal().table(Table("What the implanted plan does", columns, rows, note).pruned())
