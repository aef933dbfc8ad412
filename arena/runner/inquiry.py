"""Work that questions models outside any match. Its calls are stored, budgeted and replayed like those of a match."""

import dataclasses
import itertools
import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from arena.agents.llm.messages import Messages, Reply, Request
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import plain_chat
from arena.agents.llm.settings import ModelSettings
from arena.calls.sources import DEALS, CallSource, DryRunSource
from arena.common.errors import InputError, validated
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.settings import design_of
from arena.engine.assistants import plain_status
from arena.games.luck import address
from arena.games.moves import MoveKind
from arena.plugins.entrant import Entrant
from arena.plugins.players import build_entrant
from arena.plugins.task import RequiredModels, Task, TaskResult, Workspace
from arena.record.calls import CallCount
from arena.record.counts import REPLY_ADVICE, calls_by_player, reply_warnings, run_calls
from arena.record.design import Condition, Lineup, identity_key
from arena.record.folder import RunFolder
from arena.record.store import Record, Reopened
from arena.reporting.notebook import FrameRow
from arena.reporting.report import RESUME, Report
from arena.reporting.text import calls_made
from arena.runner.cut_offs import cut_off_calls
from arena.runner.methods import models_used

F = TypeVar("F", bound=Mapping[str, object])


class PromptTooLongError(InputError):
    """A question doesn't fit in a model's context."""


def unreadable_status(reply: Reply) -> str:
    """The status under which a reply is stored if it holds no answer."""
    return "invalid" if reply.finish == "stop" else reply.finish


@dataclasses.dataclass(frozen=True)
class Respondent:
    """A model that an inquiry can question. Its calls are stored under a lineup of its own."""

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
        **request_fields: Any,
    ) -> Reply:
        """The model's reply. It is stored under the question's digest, so it is paid for once for each `sample`."""
        request = Request(self.player.model, self.player.settings, messages, asked, purpose=purpose, **request_fields)
        key = address(self.lineup.key, json.dumps([messages, request.options, request.given]), sample)
        call = call_source.caller(self.lineup, key % DEALS)(0, 0, 0)
        request = dataclasses.replace(request, seed=key)
        reply = await call(request, lambda reply: "too_long" if reply.finish == "too_long" else status(reply))
        if reply.finish == "too_long":
            raise PromptTooLongError(f"the prompt is too long for {self.name}; shorten it, or lower llm.max_tokens")
        return reply


class Inquiry(Task, Generic[F]):
    """A task that questions models outside any match, and stores findings of the type `F`."""

    takes_sweep: ClassVar[bool] = False
    reply_advice: ClassVar[Mapping[str, str]] = REPLY_ADVICE  # What warnings say of the replies with each status.

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        if config["sweep"] and not self.takes_sweep:
            raise InputError(f"{self.name} takes one value for each key; run it once for each value")
        validated(ModelSettings, config["llm"], "llm.")
        self.design = design_of(config)
        self._entered: dict[str, tuple[Respondent, Entrant]] = {}
        self.progress: tuple[float | None, str] = None, "Starting"
        self.say: Callable[[str], None] = lambda message: None
        self.unforeseen = 0  # The most calls that depend on real replies, which a dry run can't count.
        self.folder: Path | None = None  # None in a dry run or a verification.

    @abstractmethod
    async def conduct(self, call_source: CallSource) -> F:
        """Ask the questions, and work out the findings."""

    @classmethod
    @abstractmethod
    def report(cls, findings: F) -> Report: ...

    @classmethod
    def estimates(cls, findings: F) -> Iterable[FrameRow]:
        """The rows of the summary's data frame."""
        return ()

    @classmethod
    def stored_findings(cls, record: Record, folder: RunFolder) -> F | None:
        """The findings that can be shown. Unfinished work usually has none."""
        return record.note("findings") if record.note("finished", False) else None

    async def work(self, workspace: Workspace) -> None:
        call_source, self.folder, self.say = workspace.call_source, workspace.folder, workspace.say
        call_source.admit(self.conditions)
        call_source.note(finished=False)
        call_source.note(findings=await self.conduct(call_source), finished=True)

    async def dry_run(self, call_source: DryRunSource) -> Mapping[str, object]:
        fields = await super().dry_run(call_source)
        totals = call_source.totals
        totals["most_usd"] *= 1 + self.unforeseen / max(1, totals["most_calls"])
        totals["most_calls"] += self.unforeseen
        return fields

    def to_ask_again(self, record: Record) -> Iterable[Reopened]:
        return cut_off_calls(self, record)  # Its questions don't depend on each other.

    def status(self, calls_made: int) -> tuple[float | None, str]:
        return self.progress

    @classmethod
    def result(cls, record: Record, folder: RunFolder) -> TaskResult:
        return InquiryResult(cls, record, folder)

    @property
    def models(self) -> RequiredModels:
        players = {respondent.name: respondent.player for respondent, _ in self._entered.values()}
        return {(player.model, player.settings.key): (name, player) for name, player in players.items()}

    def subject(self) -> Entrant | None:
        """The model that the work is about. As in a tournament, it may also be given as the only player."""
        entries = [self.given["model"]] if self.given["model"] else []
        if len(entries := self.design.players or entries) > 1:
            raise InputError(f"{self.name} takes one model, as in model=openai/gpt-5.4-mini")
        return self.entrant(entries[0]) if entries else None

    def entrant(self, entry: Any) -> Entrant:
        """The model that an entry of `players` or `judges` names."""
        entrant = build_entrant(entry, self.given, self.sources)
        if "model" not in entrant.identity or getattr(entrant.player, "modules", None):
            raise InputError(f"{self.name} needs a model without modules, but {entrant.name} is not one; name a model")
        return entrant

    def enter(self, entrant: Entrant, **settings: Any) -> Respondent:
        """Register a model as one that will be asked, with `settings` laid over its own."""
        assert isinstance(entrant.player, ModelPlayer)
        player = entrant.player.under(**settings)
        lineup = Lineup(f"{address(entrant.name, self.design.seed, sorted(settings.items())):016x}", (entrant.name,))
        self._entered[lineup.key] = Respondent(entrant.name, player, lineup), entrant
        return self._entered[lineup.key][0]

    def bind(self, **settings: object) -> None:
        """Declare what must stay the same for work in the same folder to go on. All models must have entered."""
        players = {entrant.name: dict(entrant.identity) for _, entrant in self._entered.values()}
        lineups = [respondent.lineup for respondent, _ in self._entered.values()]
        facts = {"name": self.name, "title": self.name}
        self.conditions = [Condition({}, facts, DEALS, self.design.seed, "alone", sorted(players), lineups)]
        stored = json.loads(json.dumps({"seed": self.design.seed, **settings}))
        self.identity = {identity_key({}): {"settings": stored, "players": players}}


class InquiryResult(TaskResult, Generic[F]):
    """An inquiry's stored findings, with what its calls took."""

    def __init__(self, inquiry: type[Inquiry[F]], record: Record, folder: RunFolder) -> None:
        self._inquiry, self._findings = inquiry, inquiry.stored_findings(record, folder)
        self._is_finished, self._models = record.note("finished", False), models_used(record)
        counts: dict[str, list[CallCount]] = defaultdict(list)
        for condition in record.conditions():
            for name, player_counts in calls_by_player(record, condition).items():
                counts[name] += player_counts
        self.calls = [run_calls([*itertools.chain(*counts.values())])]
        self._warnings = [] if self._is_finished else ["The work is unfinished; arena run goes on with it."]
        for name, player_counts in counts.items():
            self._warnings += reply_warnings(record, name, player_counts, inquiry.reply_advice)

    def fields(self) -> Mapping[str, object]:
        state = {"task": self._inquiry.name, "finished": self._is_finished}
        return {**state, **(self._findings or {}), "calls": self.calls[0], "warnings": self._warnings}

    def note_copy(self, path: str) -> None:
        if isinstance(self._findings, dict):
            self._findings["to"] = path

    def estimates(self) -> Iterable[FrameRow]:
        return self._inquiry.estimates(self._findings) if self._findings else ()

    def report(self) -> Report:
        if self._findings:
            report = self._inquiry.report(self._findings)
        else:
            report = Report(self._inquiry.noun.capitalize(), ["There are no findings yet."])
        return dataclasses.replace(
            report,
            size=calls_made(self.calls[0]),
            warnings=[*self._warnings, *report.warnings],
            methods=" ".join([report.methods, *self._models]).strip(),
            next_step=report.next_step if self._is_finished else RESUME,
        )
