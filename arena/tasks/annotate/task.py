"""The task of `arena annotate`. It only reads the run that it is about, and keeps its calls in a folder of its own."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from arena.agents.llm.player import ModelPlayer
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.common.errors import InputError, brief, validated
from arena.config.files import Sources
from arena.config.layers import Config, listed
from arena.config.presets import defaults
from arena.config.settings import Checked, Text
from arena.games.text import series
from arena.plugins.entrant import Entrant
from arena.plugins.task import Difference, RequiredModels, TaskResult, Verification, task_named
from arena.record.exports import MODEL_LABELLED
from arena.record.folder import RunFolder
from arena.record.store import Record
from arena.reporting.notebook import FrameRow
from arena.runner.inquiry import Inquiry, InquiryResult, Respondent
from arena.runner.replays import Replays, with_tracks
from arena.tasks.annotate.excerpts import Corpus, CorpusScope, Deals
from arena.tasks.annotate.findings import AnnotationFindings
from arena.tasks.annotate.judging import Judgement, judgement
from arena.tasks.annotate.labels import JudgedExcerpt, labelled_turns, question_findings
from arena.tasks.annotate.questions import AnnotationQuestion, questions_of
from arena.tasks.annotate.report import annotation_report, estimate_rows_of

MAX_JUDGES = 20
_USUAL_QUESTIONS = ["opponent"]  # The set that suits any game.
_OF_ONE_QUESTION = ("question", "options", "scale", "read", "context")


class AnnotationSettings(Checked):
    """The keys of an annotation. Their defaults and meanings are in conf/config.yaml."""

    source: Text | None
    questions: Annotated[list[Text], BeforeValidator(lambda given: [] if given is None else listed(given))]
    question: Any
    options: Any
    scale: Any
    read: Any
    context: Any
    sample: int | None = Field(ge=1)
    max_characters: int = Field(ge=100)


class Annotation(Inquiry[AnnotationFindings]):
    """Each judge answers each question about each chosen turn, in a call of its own."""

    name, noun = "annotate", "an annotation"
    report = staticmethod(annotation_report)
    reply_advice = {}  # The report counts the labels that are missing in the end, and says why.

    def __init__(self, config: Config, sources: Sources) -> None:
        self._options = options = validated(AnnotationSettings, config["annotate"])
        if not options.source:
            raise InputError("name the run to annotate, as in: arena annotate runs/mine judges=[openai/gpt-5.4-mini]")
        sources.trust.check_file(options.source)
        self._source = RunFolder.existing(sources.locate(options.source))
        super().__init__({**config, "out": config["out"] or _beside(options.source, self._source)}, sources)
        self._questions = self._asked()
        self._entrants = self._judge_entrants()
        self._judges = [*map(self._seat, self._entrants)]
        self._corpus = self._read()
        if not any(stratum.excerpts for stratum in self._corpus.strata):
            raise InputError(self._why_nothing_is_read())
        self.bind()

    def _asked(self) -> list[AnnotationQuestion]:
        options = self._options
        typed = {key: value for key in _OF_ONE_QUESTION if (value := getattr(options, key)) is not None}
        if typed and "question" not in typed:
            raise InputError(f"{next(iter(typed))} belongs to one question; give question=TEXT, or set it in the file")
        return questions_of(options.questions or ([] if typed else _USUAL_QUESTIONS), typed, self.sources)

    def _judge_entrants(self) -> list[Entrant]:
        if not 0 < len(self.design.judges) <= MAX_JUDGES:
            raise InputError(f"name from 1 to {MAX_JUDGES} judges, as in judges=[openai/gpt-5.4-mini,smollm2]")
        entrants = [*map(self.entrant, self.design.judges)]
        names = [entrant.name for entrant in entrants]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"two judges are called {brief(twice[0])}; name one as in {{name: other, model: ...}}")
        return entrants

    def _seat(self, entrant: Entrant) -> Respondent:
        """A judge gives its likeliest answer, unless a temperature other than the players' default was chosen."""
        assert isinstance(entrant.player, ModelPlayer)
        settings = entrant.player.settings
        if settings.decide == "mix":
            raise InputError("a judge gives one answer, so llm.decide=mix can't be used; use generate or score")
        is_usual = settings.temperature == defaults()["llm"]["temperature"]
        return self.enter(entrant, temperature=0.0 if is_usual else settings.temperature)

    def _read(self, only: Deals | None = None) -> Corpus:
        options = self._options
        scope = CorpusScope([*map(str, self.design.players)], options.sample, self.design.seed, options.max_characters)
        with self._source.reading() as record:
            if (task := record.note("config", {}).get("task", "play")) != "play":
                held = "imported play" if task == "import" else task_named(task).noun
                raise InputError(f"{options.source} holds {held}, which has no turns to read; name a tournament")
            return Corpus(record, self._questions, scope, only)

    def _why_nothing_is_read(self) -> str:
        wanted = series("or", dict.fromkeys(kind for question in self._questions for kind in question.read))
        cause = f"no player that was to be read in {self._options.source} has any {wanted}"
        if kinds := sorted(self._corpus.kinds):
            example = "deception" if kinds == ["messages"] else "opponent"
            return f"{cause}; ask about their {series('or', kinds)}, as with questions={example}"
        return f"{cause}; play a run with a model that thinks, with a module such as +cot or +notes, or with talk"

    def models_needed(self, record: Record | None) -> RequiredModels:
        earlier = record.note("annotated") if record else None
        if earlier and self._corpus.deals.keys().isdisjoint(earlier):
            raise InputError(f"{self.execution.out} holds the annotation of another run; use another out")
        return self.models

    async def conduct(self, call_source: CallSource) -> AnnotationFindings:
        call_source.note(annotated=self._corpus.deals)
        names, unasked = [judge.name for judge in self._judges], Judgement(None, "")
        judged = {
            stratum: [JudgedExcerpt(stratum, excerpt, dict.fromkeys(names, unasked)) for excerpt in stratum.excerpts]
            for stratum in self._corpus.strata
        }
        await self._judge([item for items in judged.values() for item in items], call_source)
        questions = []
        for question in self._questions:
            own = {stratum: items for stratum, items in judged.items() if stratum.question is question}
            questions.append(question_findings(question, own, names, self.design.seed))
        call_source.note(labels=[*labelled_turns(judged)])
        if self.folder:
            with self._source.reading() as record:
                matches = [example["match"] for question in questions for example in question["examples"]]
                call_source.note(replays=Replays(record, matches, with_sample=False).data())
        return AnnotationFindings(
            provenance=MODEL_LABELLED,
            judges=names,
            judging_themselves=self._judging_themselves(),
            sample=self._options.sample,
            max_characters=self._options.max_characters,
            questions=questions,
        )

    async def _judge(self, items: list[JudgedExcerpt], call_source: CallSource) -> None:
        """Fill in the judgements. The questions about one turn follow each other, as their prompts begin alike."""
        total, done = len(items) * len(self._judges), 0

        async def ask(work: tuple[JudgedExcerpt, Respondent]) -> None:
            nonlocal done
            item, judge = work
            item.judgements[judge.name] = await judgement(judge, call_source, item.stratum.question, item.excerpt)
            done += 1
            self.progress = done / total, f"{done:,} of {total:,} labels"

        in_order = sorted(items, key=lambda item: item.excerpt[:4])
        work = ((item, judge) for item in in_order for judge in self._judges)
        await run_concurrently(work, ask, call_source.concurrency)

    def _judging_themselves(self) -> dict[str, list[str]]:
        read = sorted({stratum.player for stratum in self._corpus.strata if stratum.excerpts})
        kin = {
            judge.name: [player for player in read if self._corpus.families.get(player) == judge.family]
            for judge in self._entrants
        }
        return {judge: players for judge, players in kin.items() if players}

    async def verify(self, call_source: CallSource, record: Record) -> Verification:
        """Work out the single labels again too, from the matches that the run had when it was annotated."""
        self._corpus = self._read(record.note("annotated"))
        verification = await super().verify(call_source, record)
        if verification.different or json.loads(json.dumps(call_source.notes["labels"])) == record.note("labels"):
            return verification
        return self.verdict(None, [Difference(match=self.name, difference="its labels come out otherwise")])

    @classmethod
    def estimates(cls, findings: AnnotationFindings) -> Iterable[FrameRow]:
        return estimate_rows_of(findings)

    @classmethod
    def result(cls, record: Record, folder: RunFolder) -> TaskResult:
        return AnnotationResult(record, folder)


class AnnotationResult(InquiryResult[AnnotationFindings]):
    """An annotation's findings, with the annotated run's matches that its examples link to."""

    def __init__(self, record: Record, folder: RunFolder) -> None:
        super().__init__(Annotation, record, folder)
        self._source = record.note("config", {}).get("annotate", {}).get("source")
        self._replays = record.note("replays") if self._findings else None

    def fields(self) -> Mapping[str, object]:
        return {"source": self._source, **super().fields(), "warnings": self.report().warnings}

    def replays(self) -> Mapping[str, object] | None:
        return with_tracks(self._replays) if self._replays else None


def _beside(typed: str, run: RunFolder) -> Path:
    """Where a run's annotation goes by default. It is always the same place, so that no call is paid for twice."""
    path = Path(typed) if Path(typed).resolve() == run.path and Path(typed).name not in ("", "..") else run.path
    return path.with_name(f"{path.name}-annotation")
