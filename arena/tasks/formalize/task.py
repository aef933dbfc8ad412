"""A description becomes a game that is said back and solved; or a model is scored on descriptions with references."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from pydantic import Field

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource, StoredSource
from arena.calls.stopping import BudgetError
from arena.common.errors import InputError, validated
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.settings import Checked, Text
from arena.games.luck import address
from arena.plugins.task import Difference, RequiredModels
from arena.record.design import Condition
from arena.record.folder import RunFolder
from arena.record.outputs import UsersFileError, is_replaceable
from arena.record.store import Record
from arena.reporting.notebook import FrameRow
from arena.reporting.report import Report
from arena.runner.inquiry import Findings, Inquiry, Respondent
from arena.tasks.formalize import scoring
from arena.tasks.formalize.asking import formalized
from arena.tasks.formalize.assumptions import assumptions
from arena.tasks.formalize.drafts import FILE, Draft
from arena.tasks.formalize.form import Json
from arena.tasks.formalize.interview import Interview, InterviewLimits
from arena.tasks.formalize.report import contents
from arena.tasks.formalize.retelling import retold
from arena.tasks.formalize.saving import save
from arena.tasks.formalize.steps import in_steps
from arena.tasks.formalize.worked_examples import worked_examples
from arena.tasks.solve.solve import solve

MAX_CHARACTERS = 20_000
_USUAL_MODEL, _USUAL_REPAIRS = "smollm2", 3
_HOSTED_TOKENS, _EMBEDDED_TOKENS = 4096, 1024


class FormalizationSettings(Checked):
    source: Text | None
    method: Literal["form", "steps", "both"]
    repairs: int | None = Field(ge=0, le=100)
    max_steps: int = Field(ge=1, le=10_000)
    kind: Literal["simultaneous", "sequential", "hidden"] | None
    cases: int | None = Field(ge=1)


class Formalization(Inquiry[Findings]):
    name, noun = "formalize", "a formalisation"

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        options = validated(FormalizationSettings, config["formalize"])
        self._text = None if options.source is None else self._description(options.source)
        self._cases = _chosen_cases(options)
        entrant = self.subject() or self.entrant(_USUAL_MODEL)
        player = entrant.player
        assert isinstance(player, ModelPlayer)
        embedded = player.model.startswith(EMBEDDED)
        # A whole form takes an embedded model longer than all the steps, and its repairs seldom come to anything.
        usual_repairs = 0 if embedded and options.method == "both" else _USUAL_REPAIRS
        self._repairs = usual_repairs if options.repairs is None else options.repairs
        self._method, self._limits = options.method, InterviewLimits(options.max_steps, player.given.retries)
        longest = player.given.max_tokens or (_EMBEDDED_TOKENS if embedded else _HOSTED_TOKENS)
        # A dry run counts `retries`. It stays out of the lineup's key, so that a run can go on with more repairs.
        entrant = dataclasses.replace(entrant, player=player.under(retries=self._repairs))
        self._writer = self.enter(entrant, decide="generate", max_tokens=longest)
        if not embedded or player.given.thinking:
            # A model that may think gets its limit from the runner. `longest` still names the work in stored runs.
            self._writer = _under(self._writer, max_tokens=player.given.max_tokens)
        self._answerer = _guided(self._writer) if embedded else self._writer
        digest = self._text and f"{address(self._text):016x}"
        self.bind(**{"the description": digest, "model": entrant.name, "llm.max_tokens": longest})

    @property
    def models(self) -> RequiredModels:
        return {
            (own.player.model, own.player.settings.key): (own.name, own.player)
            for own in (self._writer, self._answerer)
        }

    def _description(self, source: str) -> str:
        if not (text := self.sources.text(source).strip()):
            raise InputError(f"{source} is empty; describe who chooses what, what they know, and what they get")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{source} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}; shorten it")
        return text

    @classmethod
    def report(cls, findings: Findings) -> Report:
        return contents(findings)

    @classmethod
    def estimates(cls, findings: Findings) -> Iterable[FrameRow]:
        return findings.get("cases", ())  # type: ignore[no-any-return]

    @classmethod
    def stored_findings(cls, record: Record, folder: RunFolder) -> Findings | None:
        findings = super().stored_findings(record, folder)
        if findings and "game_file" in findings:  # The record doesn't know where its folder is.
            findings["game_file"] = str(folder.path / str(findings["game_file"]))
        return findings

    def conditions_to_store(self, record: Record) -> Sequence[Condition]:
        """A model with a higher limit may have a new lineup. What it was asked before stays part of the run."""
        earlier = [lineup for condition in record.conditions() for lineup in condition.lineups]
        self.conditions = [
            dataclasses.replace(condition, lineups=[*dict.fromkeys([*earlier, *condition.lineups])])
            for condition in self.conditions
        ]
        return self.conditions

    def differences(self, stored: Any, again: Any) -> Iterable[Difference]:
        return super().differences(self.claims(stored), again)

    async def conduct(self, call_source: CallSource) -> Findings:
        found = await (self._of_text(call_source, self._text) if self._text else self._of_cases(call_source))
        return {"model": self._writer.name, "repairs": self._repairs, **found}

    def claims(self, findings: Findings) -> Findings:
        """A game that was left unsolved may be within reach of a later solver."""
        open_ended = ("solution", "unsolved") if "unsolved" in findings else ()
        return {key: value for key, value in findings.items() if key not in open_ended}

    async def _written(self, call_source: CallSource, text: str) -> tuple[Draft | None, list[Json]]:
        """The game, if a valid one came, and all attempts. One in steps comes last, and has the key `steps`."""
        draft, attempts = None, list[Json]()
        if self._method != "steps":
            draft, attempts = await formalized(call_source, self._writer, text, self._repairs)
        if self._method == "form":
            return draft, attempts
        self.unforeseen += self._limits.questions * (1 + self._limits.retries)
        if draft or any(attempt["status"] == "refused" for attempt in attempts):
            return draft, attempts
        if self._text:
            self.progress = None, "Asking for the game in small steps"
        interview = Interview(call_source, self._answerer, self._limits, worked_examples())
        try:
            draft, attempt = await in_steps(interview, text)
        except BudgetError:
            if isinstance(call_source, StoredSource) and attempts and not interview.transcript:
                return None, attempts  # The run was stored by a release that had no steps.
            raise
        self.unforeseen -= len(interview.transcript)
        return draft, [*attempts, attempt]

    async def _of_text(self, call_source: CallSource, text: str) -> Findings:
        self.progress = None, "Writing the game"
        draft, attempts = await self._written(call_source, text)
        found: Findings = {"description": text, "valid": bool(draft), "attempts": attempts}
        if not draft:
            if self.folder and is_replaceable(self.folder / FILE):
                (self.folder / FILE).unlink(missing_ok=True)  # That of an earlier go with more repairs.
            return found
        found |= {"game": draft.values, "players": [*draft.players], "game_file": FILE}
        if self.folder:
            try:
                save(found, self.folder / FILE, force=False)
            except UsersFileError:
                self.say(f"{self.folder / FILE} has been edited, and was left as it is")
        return found | {"words": retold(draft), "assumed": assumptions(draft, text), **_solved(draft)}

    async def _of_cases(self, call_source: CallSource) -> Findings:
        cases, rows = self._cases, dict[str, Findings]()
        transcripts: dict[str, list[Json]] = {}

        async def attempt(case: scoring.ReferenceCase) -> None:
            draft, attempts = await self._written(call_source, case.text)
            rows[case.name], transcripts[case.name] = (
                scoring.marked(case, draft, attempts),
                attempts[-1].get("steps", []),
            )
            self.progress = len(rows) / len(cases), f"{len(rows)} of {len(cases)} descriptions"

        self.progress = 0, f"0 of {len(cases)} descriptions"
        await run_concurrently(cases, attempt, call_source.concurrency)
        ordered = [rows[case.name] for case in cases]
        found: Findings = {"scores": scoring.scores(ordered), "cases": ordered}
        steps = {case.name: transcripts[case.name] for case in cases if transcripts[case.name]}
        return found | {"method": self._method, "steps": steps} if steps else found


def _under(model: Respondent, **settings: Any) -> Respondent:
    """The model under other settings, with its calls in the same lineup."""
    return dataclasses.replace(model, player=model.player.under(**settings))


def _guided(model: Respondent) -> Respondent:
    """An embedded model that is held to legal answers.

    A question has a right answer, so the likeliest is taken. But thinking goes in circles at temperature 0.
    """
    return _under(
        model, decide="score", temperature=model.player.given.temperature if model.player.given.thinking else 0
    )


def _chosen_cases(options: FormalizationSettings) -> list[scoring.ReferenceCase]:
    """The descriptions with references that a model is to be scored on."""
    if options.source is not None and (options.cases or options.kind):
        key = "cases" if options.cases else "kind"
        raise InputError(f"{key} is for scoring a model on the reference games; leave it out, or name no file")
    cases = [case for case in scoring.cases() if options.kind in (None, case.kind)]
    if (options.cases or 0) > len(cases):
        of_kind = " of that kind" if options.kind else ""
        raise InputError(f"cases can't be {options.cases}: there are {len(cases)}{of_kind}")
    return cases[: options.cases]


def _solved(draft: Draft) -> Findings:
    """A game that is past the exact methods is still worth having."""
    try:
        return {"solution": solve(draft.game)}
    except InputError as error:
        return {"solution": None, "unsolved": str(error)}
