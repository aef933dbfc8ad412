"""The task of `arena formalize`."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path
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
from arena.runner.inquiry import Inquiry, Respondent
from arena.tasks.formalize import scoring
from arena.tasks.formalize.asking import ask_for_form
from arena.tasks.formalize.assumptions import assumptions
from arena.tasks.formalize.drafts import FILE, Draft
from arena.tasks.formalize.findings import (
    AskingMethod,
    Attempt,
    CaseResult,
    FormalizationFindings,
    InterviewStep,
    NoValidGame,
    ReferenceScore,
    ValidGame,
    is_score,
)
from arena.tasks.formalize.interview import Interview, InterviewLimits
from arena.tasks.formalize.report import formalization_report
from arena.tasks.formalize.retelling import retell
from arena.tasks.formalize.saving import save
from arena.tasks.formalize.steps import ask_in_steps
from arena.tasks.formalize.worked_examples import worked_examples
from arena.tasks.solve.solve import solve

MAX_CHARACTERS = 20_000
_DEFAULT_MODEL = "smollm2"
_DEFAULT_REPAIRS = 3
_HOSTED_TOKENS, _EMBEDDED_TOKENS = 4096, 1024  # The default limits of a reply.


class FormalizationSettings(Checked):
    """The keys under `formalize` in conf/config.yaml."""

    source: Text | None
    method: AskingMethod
    repairs: int | None = Field(ge=0, le=100)
    max_steps: int = Field(ge=1, le=10_000)
    kind: Literal["simultaneous", "sequential", "hidden"] | None
    cases: int | None = Field(ge=1)


class Formalization(Inquiry[FormalizationFindings]):
    """Has a model write a description as a game, which is then said back and solved.

    Without a description, it scores the model on those that have reference games.
    """

    name = "formalize"
    noun = "a formalisation"

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        settings = validated(FormalizationSettings, config["formalize"])
        self._description = None if settings.source is None else _read_description(sources, settings.source)
        self._cases = _chosen_cases(settings)
        self._method = settings.method
        entrant = self.subject() or self.entrant(_DEFAULT_MODEL)
        player = entrant.player
        assert isinstance(player, ModelPlayer)
        is_embedded = player.model.startswith(EMBEDDED)
        # A whole form takes an embedded model longer than all the steps, and its repairs seldom come to anything.
        default_repairs = 0 if is_embedded and settings.method == "both" else _DEFAULT_REPAIRS
        self._repairs = default_repairs if settings.repairs is None else settings.repairs
        self._limits = InterviewLimits(settings.max_steps, player.given.retries)
        max_tokens = player.given.max_tokens or (_EMBEDDED_TOKENS if is_embedded else _HOSTED_TOKENS)
        # A dry run counts `retries`. It stays out of the lineup's key, so that a run can go on with more repairs.
        entrant = dataclasses.replace(entrant, player=player.under(retries=self._repairs))
        self._writer = self.enter(entrant, decide="generate", max_tokens=max_tokens)
        if not is_embedded or player.given.thinking:
            # A model that may think gets its limit from the runner. `max_tokens` still names the work in stored runs.
            self._writer = _under(self._writer, max_tokens=player.given.max_tokens)
        self._answerer = _guided(self._writer) if is_embedded else self._writer
        digest = f"{address(self._description):016x}" if self._description else None
        self.bind(**{"the description": digest, "model": entrant.name, "llm.max_tokens": max_tokens})

    @property
    def models(self) -> RequiredModels:
        return {
            (respondent.player.model, respondent.player.settings.key): (respondent.name, respondent.player)
            for respondent in (self._writer, self._answerer)
        }

    @classmethod
    def report(cls, findings: FormalizationFindings) -> Report:
        return formalization_report(findings)

    @classmethod
    def estimates(cls, findings: FormalizationFindings) -> Iterable[FrameRow]:
        return findings["cases"] if is_score(findings) else ()

    @classmethod
    def stored_findings(cls, record: Record, folder: RunFolder) -> FormalizationFindings | None:
        findings = super().stored_findings(record, folder)
        if findings and not is_score(findings) and findings["valid"]:  # The record doesn't know where its folder is.
            findings["game_file"] = str(folder.path / findings["game_file"])
        return findings

    def conditions_to_store(self, record: Record) -> Sequence[Condition]:
        """The conditions with their earlier lineups too, since a model with a higher limit may have a new one."""
        earlier = [lineup for condition in record.conditions() for lineup in condition.lineups]
        self.conditions = [
            dataclasses.replace(condition, lineups=[*dict.fromkeys([*earlier, *condition.lineups])])
            for condition in self.conditions
        ]
        return self.conditions

    def differences(self, stored: Any, again: Any) -> Iterable[Difference]:
        """The differences, except in a game that was left unsolved, which may be within reach of a later solver."""
        if stored.get("unsolved"):
            stored = {key: value for key, value in stored.items() if key not in ("solution", "unsolved")}
        return super().differences(stored, again)

    async def conduct(self, call_source: CallSource) -> FormalizationFindings:
        if self._description:
            return await self._formalize(call_source, self._description)
        return await self._score(call_source)

    async def _ask_for_game(self, call_source: CallSource, description: str) -> tuple[Draft | None, list[Attempt]]:
        """The game, if a valid one came, and all attempts. One in steps comes last."""
        draft = None
        attempts: list[Attempt] = []
        if self._method != "steps":
            draft, attempts = await ask_for_form(call_source, self._writer, description, self._repairs)
        if self._method == "form":
            return draft, attempts
        self.unforeseen += self._limits.questions * (1 + self._limits.retries)
        if draft or any(attempt["status"] == "refused" for attempt in attempts):
            return draft, attempts
        if self._description:
            self.progress = None, "Asking for the game in small steps"
        interview = Interview(call_source, self._answerer, self._limits, worked_examples())
        try:
            draft, attempt = await ask_in_steps(interview, description)
        except BudgetError:
            if isinstance(call_source, StoredSource) and attempts and not interview.transcript:
                return None, attempts  # The run was stored by a release that had no steps.
            raise
        self.unforeseen -= len(interview.transcript)
        return draft, [*attempts, attempt]

    async def _formalize(self, call_source: CallSource, description: str) -> ValidGame | NoValidGame:
        self.progress = None, "Writing the game"
        draft, attempts = await self._ask_for_game(call_source, description)
        if self.folder:
            self._update_game_file(self.folder / FILE, draft)
        if not draft:
            return NoValidGame(
                model=self._writer.name, repairs=self._repairs, description=description, valid=False, attempts=attempts
            )
        findings = ValidGame(
            model=self._writer.name,
            repairs=self._repairs,
            description=description,
            valid=True,
            attempts=attempts,
            game=draft.values,
            players=[*draft.players],
            game_file=FILE,
            words=retell(draft),
            assumed=assumptions(draft, description),
            solution=None,
        )
        try:
            findings["solution"] = solve(draft.game)
        except InputError as error:  # A game that is past the exact methods is still worth having.
            findings["unsolved"] = str(error)
        return findings

    def _update_game_file(self, path: Path, draft: Draft | None) -> None:
        """Write the run's game file, or remove that of an earlier go with more repairs. A user's edits are kept."""
        if draft:
            try:
                save(draft.values, draft.players, path, force=False)
            except UsersFileError:
                self.say(f"{path} has been edited, and was left as it is")
        elif is_replaceable(path):
            path.unlink(missing_ok=True)

    async def _score(self, call_source: CallSource) -> ReferenceScore:
        cases = self._cases
        results: dict[str, CaseResult] = {}
        transcripts: dict[str, list[InterviewStep]] = {}

        async def try_case(case: scoring.ReferenceCase) -> None:
            draft, attempts = await self._ask_for_game(call_source, case.text)
            results[case.name] = scoring.mark(case, draft, attempts)
            if steps := attempts[-1].get("steps"):
                transcripts[case.name] = steps
            self.progress = len(results) / len(cases), f"{len(results)} of {len(cases)} descriptions"

        self.progress = 0, f"0 of {len(cases)} descriptions"
        await run_concurrently(cases, try_case, call_source.concurrency)
        ordered = [results[case.name] for case in cases]
        score = ReferenceScore(
            model=self._writer.name, repairs=self._repairs, scores=scoring.scores(ordered), cases=ordered
        )
        if transcripts:
            score["method"] = self._method
            score["steps"] = {case.name: transcripts[case.name] for case in cases if case.name in transcripts}
        return score


def _read_description(sources: Sources, file: str) -> str:
    if not (text := sources.text(file).strip()):
        raise InputError(f"{file} is empty; describe who chooses what, what they know, and what they get")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{file} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}; shorten it")
    return text


def _under(model: Respondent, **settings: Any) -> Respondent:
    """The model under other settings, with its calls in the same lineup."""
    return dataclasses.replace(model, player=model.player.under(**settings))


def _guided(model: Respondent) -> Respondent:
    """An embedded model that is held to legal answers.

    A question has a right answer, so the likeliest is taken. But thinking goes in circles at temperature 0.
    """
    given = model.player.given
    return _under(model, decide="score", temperature=given.temperature if given.thinking else 0)


def _chosen_cases(settings: FormalizationSettings) -> list[scoring.ReferenceCase]:
    """The descriptions with references that a model is to be scored on."""
    if settings.source is not None and (settings.cases or settings.kind):
        key = "cases" if settings.cases else "kind"
        raise InputError(f"{key} is for scoring a model on the reference games; leave it out, or name no file")
    cases = [case for case in scoring.cases() if settings.kind in (None, case.kind)]
    if settings.cases and settings.cases > len(cases):
        of_kind = " of that kind" if settings.kind else ""
        raise InputError(f"cases can't be {settings.cases}: there are {len(cases)}{of_kind}; ask for fewer")
    return cases[: settings.cases]
