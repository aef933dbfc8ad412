"""Work that questions models outside any match. Its calls are stored, budgeted and replayed like those of a match."""

import dataclasses
import itertools
import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from arena.agents.llm.messages import Messages, Reply, Request
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import plain_chat
from arena.agents.llm.settings import ModelSettings
from arena.calls.live import Calls, ReplayError
from arena.calls.loop import complete
from arena.calls.sources import DEALS, CallSource, DryRunSource, LiveSource, StoredSource
from arena.calls.stopping import BudgetError
from arena.common.errors import InputError, validated
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.settings import Design
from arena.engine.assistants import plain_status
from arena.games.luck import address
from arena.games.moves import MoveKind
from arena.plugins.players import Entrant, build_entrant
from arena.record.calls import CallCount
from arena.record.counts import call_counts, calls_by_player
from arena.record.design import Condition, Lineup, identity_key
from arena.record.folder import RunFolder
from arena.record.store import Record
from arena.runner.job import Job
from arena.runner.setup import ReadyModels, RequiredModels, Setup
from arena.runner.workers import InProcess
from arena.tasks.play.dry_run import rehearsing
from arena.tasks.play.summary import reply_warnings
from arena.tasks.play.verification import close

Findings = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Respondent:
    name: str
    player: ModelPlayer
    lineup: Lineup

    def chat(self, text: str) -> Messages:
        return plain_chat(self.player.settings, text)

    async def ask(
        self,
        call_source: CallSource,
        purpose: str,
        messages: Messages,
        asked: MoveKind | None = None,
        status: Callable[[Reply], str] = plain_status,
        sample: object = 0,
        **more: Any,
    ) -> Reply:
        """A question is stored under its own digest, so it is paid for once unless its `sample` is another."""
        request = Request(self.player.model, self.player.settings, messages, asked, purpose=purpose, **more)
        key = address(self.lineup.key, json.dumps([messages, request.options, request.given]), sample)
        call = call_source.caller(self.lineup, key % DEALS)(0, 0, 0)
        reply = await call(
            dataclasses.replace(request, seed=key), lambda own: "too_long" if own.finish == "too_long" else status(own)
        )
        if reply.finish == "too_long":
            raise InputError(f"the prompt is too long for {self.name}; shorten it, or lower llm.max_tokens")
        return reply


class Inquiry(Setup):
    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        if config["sweep"] and self.task != "train":
            raise InputError(f"{self.task} takes one value for each key")
        validated(ModelSettings, config["llm"], "llm.")
        self.design = validated(Design, {key: config[key] for key in Design.model_fields})
        self._entered: dict[str, tuple[Respondent, Entrant]] = {}
        self.progress: tuple[float | None, str] = None, "Starting"
        self.say: Callable[[str], None] = lambda message: None
        self.unforeseen = 0  # The most calls that depend on real replies, which a rehearsal can't count.
        self.folder: Path | None = None  # Unless this is a rehearsal, or a check of the record.

    @abstractmethod
    async def conduct(self, call_source: CallSource) -> Findings: ...

    def claims(self, findings: Findings) -> Findings:
        """The stored findings that `verify` holds a run to."""
        return findings

    @property
    def models(self) -> RequiredModels:
        players = {each.name: each.player for each, _ in self._entered.values()}
        return {(player.model, player.settings.key): (name, player) for name, player in players.items()}

    def subject(self) -> Entrant | None:
        """The model that the work is about. As in a tournament, it may also be given as the only player."""
        entries = [self.given["model"]] if self.given["model"] else []
        if len(entries := self.design.players or entries) > 1:
            raise InputError(f"{self.task} takes one model, as in model=openai/gpt-5.4-mini")
        return self.entrant(entries[0]) if entries else None

    def entrant(self, entry: Any) -> Entrant:
        entrant = build_entrant(entry, self.given, self.sources)
        if "model" not in entrant.identity or getattr(entrant.player, "modules", None):
            raise InputError(f"{self.task} needs a model without modules, and {entrant.name} is none")
        return entrant

    def enter(self, entrant: Entrant, **settings: Any) -> Respondent:
        """Make a model one that can be asked, under some other settings."""
        assert isinstance(entrant.player, ModelPlayer)
        player = entrant.player.under(**settings)
        lineup = Lineup(f"{address(entrant.name, self.design.seed, sorted(settings.items())):016x}", (entrant.name,))
        self._entered[lineup.key] = Respondent(entrant.name, player, lineup), entrant
        return self._entered[lineup.key][0]

    def bind(self, **settings: Any) -> None:
        """Once all models have entered: what must be the same for work in the same folder to go on."""
        players = {entrant.name: dict(entrant.identity) for _, entrant in self._entered.values()}
        lineups: Sequence[Lineup] = [each.lineup for each, _ in self._entered.values()]
        facts = {"name": self.task, "title": self.task}
        self.conditions = [Condition({}, facts, DEALS, self.design.seed, "alone", sorted(players), lineups)]
        own = json.loads(json.dumps({"seed": self.design.seed, **settings}))
        self.identity = {identity_key({}): {"settings": own, "players": players}}


class InquiryJob(Job[Inquiry]):
    def _store_plan(self, folder: RunFolder, record: Record, models: ReadyModels) -> None:
        """A model with a higher limit may have a new lineup. What it was asked before stays part of the run."""
        if self._plan.task == "formalize":
            earlier = [lineup for condition in record.conditions() for lineup in condition.lineups]
            self._plan.conditions = [
                dataclasses.replace(each, lineups=[*dict.fromkeys([*earlier, *each.lineups])])
                for each in self._plan.conditions
            ]
        super()._store_plan(folder, record, models)

    async def _work(self, record: Record, workers: InProcess, calls: Calls) -> None:
        call_source, plan = LiveSource(record, workers, calls), self._plan
        assert self.folder is not None
        plan.folder, plan.say = self.folder.path, self._progress.say
        call_source.admit(plan.conditions)
        call_source.note(finished=False)
        async with calls.under_way():
            call_source.note(findings=await plan.conduct(call_source), finished=True)

    def _show_progress(self) -> None:
        if self._calls:
            self._progress.update(*self._plan.progress, self._calls.faults)


def rehearse(plan: Inquiry) -> dict[str, Any]:
    with rehearsing(plan) as (forecaster, record):
        complete(plan.conduct(call_source := DryRunSource(forecaster, record)))
    call_source.totals["most_usd"] *= 1 + plan.unforeseen / max(1, call_source.totals["most_calls"])
    call_source.totals["most_calls"] += plan.unforeseen
    return forecaster.summary(call_source.totals)


async def verify(plan: Inquiry, record: Record) -> dict[str, Any]:
    """Work out the findings again from the stored replies."""
    try:
        found = json.loads(json.dumps(await plan.conduct(StoredSource(record))))
        wrong = [
            f"its {key} comes out otherwise"
            for key, old in plan.claims(record.note("findings", {})).items()
            if not close(old, found.get(key))
        ]
    except (ReplayError, BudgetError) as error:
        wrong = [str(error)]
    differences = [{"match": plan.task, "difference": each} for each in wrong]
    return {"ok": not wrong, "findings": {"checked": 1, "different": int(bool(wrong))}, "differences": differences}


def summarise(record: Record) -> dict[str, Any]:
    counts: dict[str, list[CallCount]] = defaultdict(list)
    for condition in record.conditions():
        for name, own in calls_by_player(record, condition).items():
            counts[name] += own
    finished = record.note("finished", False)
    warnings = ["The work is unfinished; arena run goes on with it."] * (not finished)
    return {
        "task": record.note("config")["task"],
        "finished": finished,
        **record.note("findings", {}),
        "calls": {"made": 0, "reused": 0} | call_counts([*itertools.chain(*counts.values())]),
        "warnings": warnings + [each for name, own in counts.items() for each in reply_warnings(record, name, own)],
        "models": record.note("models", {}),
        "versions": record.note("versions", []),
    }
