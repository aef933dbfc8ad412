"""The task of `arena train`: from its keys to its findings."""

import asyncio
import itertools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from arena.agents.llm.embedded import TRAINED, checked_source
from arena.agents.llm.messages import Messages
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import plain_chat
from arena.agents.llm.settings import EMBEDDED
from arena.calls.sources import CallSource, StoredSource
from arena.common.errors import InputError, require_extra
from arena.config import layers
from arena.config.code import code_digest, is_python
from arena.config.files import Sources
from arena.config.storable import storable
from arena.formats import preferences
from arena.formats.tables.file import TableFile
from arena.games.luck import address
from arena.plugins.players import build_entrant
from arena.record.folder import RunFolder
from arena.record.store import Record, Reopened
from arena.reporting.notebook import FrameRow
from arena.runner.inquiry import Inquiry
from arena.runner.plan import Plan
from arena.solvers.extensive.best_response import nash_conv
from arena.solvers.learning.self_play import METHODS
from arena.stats.estimates import Clusters, Tally
from arena.tasks.audit.conduct import cases, conduct
from arena.tasks.audit.findings import TreeFindings
from arena.tasks.train import sources
from arena.tasks.train.exact import train_exactly
from arena.tasks.train.findings import AuditExcerpt, AuditPair, ExampleReplies, MethodOutcome, TrainingFindings
from arena.tasks.train.games import SelfPlay
from arena.tasks.train.lessons import Lesson
from arena.tasks.train.report import training_report
from arena.tasks.train.settings import training_settings
from arena.tasks.train.sources import ComparingSource, LessonSource

if TYPE_CHECKING:
    from arena.tasks.train.learner import Learner

# The keys that may change when a run goes on. What the last three name is compared by its digest.
_MAY_CHANGE = {"rounds", "learning_rate", "audits", "preferences", "demonstrations", "prompts"}
_EXAMPLES = 5
T = TypeVar("T")


class Training(Inquiry[TrainingFindings]):
    """Learning from preferences: by exact steps on a table, or by fine-tuning the model that is named."""

    name, noun = "train", "a training run"
    takes_sweep = True
    report = staticmethod(training_report)

    def __init__(self, config: layers.Config, files: Sources) -> None:
        super().__init__(config, files)
        subject = self.subject()
        self._options = options = training_settings(config["train"], bool(subject), bool(self.design.judges))
        self._name = subject.name if subject else None
        self._player = self._trainable(subject.player) if subject else None
        self._seed = address(self.design.seed) % 2**63
        self._inputs: list[object] = []  # All that it learns from, for the digest.
        self._kind, self._source = self._find_source()
        if options.method in (None, "nash_md") and (options.rate or 0) * options.tau > 1:
            raise InputError("for nash_md, rate times tau can't be above 1; lower one of them")
        if not self._player and not isinstance(self._source, Lesson):
            raise InputError(f"only a model can be trained on {self._kind}; name one, as in model=smollm2")
        if options.audits and not (self._player and self._kind == "a game"):
            raise InputError("audits is for a model that is trained on a game; name both, or drop audits")
        self._first_audits = self._audit_plans(str(self._name))
        fixed = {**options.model_dump(exclude=_MAY_CHANGE), **subject.identity} if subject else {}
        self.bind(**fixed, **{"what it learns from": f"{address(self._inputs):016x}"})

    def _trainable(self, player: object) -> ModelPlayer:
        """The player, once it is known that its model can be fine-tuned here."""
        assert isinstance(player, ModelPlayer)
        if not player.model.startswith(EMBEDDED):
            raise InputError(f"train takes a model that begins with hf/; it can't reach the weights of {player.model}")
        if self.execution.workers or self.execution.scheduler or player.settings.temperature != 1:
            raise InputError("a model is trained in this process at llm.temperature=1; drop it, workers and scheduler")
        if player.settings.thinking:
            raise InputError("a model can't be trained with llm.thinking=true, as only moves are scored; drop that")
        if player.settings.decide == "mix":
            raise InputError("a model can't be trained with llm.decide=mix, as only moves are scored; drop that")
        require_extra("local", "training", "peft")
        checked_source(player.model)
        return player

    def _chat(self, text: str) -> Messages:
        return plain_chat(self._player.settings, text) if self._player else []

    def _read(self, name: str, reader: Callable[[TableFile], T]) -> T:
        self._inputs.append(self.sources.text(name))
        return self.sources.table(name, reader)

    def _find_source(self) -> tuple[str, Lesson | LessonSource]:
        """The one lesson or the source of many, after the words by which a report calls it."""
        options, given, shown = self._options, self._options.preferences, self._options.demonstrations
        context = sources.SourceContext(options, self._chat, self._seed)
        if given and self.design.judges:
            raise InputError("train learns from one source; give preferences or judges, not both")
        if isinstance(shown, str) and Path(shown).suffix and not is_python(shown):
            if options.method != "spin":
                raise InputError("only spin learns from a file of demonstrations; set method=spin, or drop the file")
            return "demonstrations", sources.DemonstrationSource(self._read(shown, preferences.demonstrations), context)
        if isinstance(given, str | Path) and not is_python(str(given)):
            return "a file", self._read(str(given), lambda file: sources.from_file(file, context, bool(self._player)))
        if not (given or self.design.judges):
            return "a game", self._self_play()
        if options.method == "spin":
            raise InputError("spin learns from demonstrations, not from preferences; give demonstrations=FILE")
        prompts = [options.prompt] if options.prompt else options.prompts
        if not prompts:
            raise InputError("judges and functions compare replies to prompts; give prompts=FILE")
        if isinstance(prompts, str):
            prompts = self._read(prompts, preferences.prompts)
        self._inputs.append(prompts)
        if not given:
            judges = [self.enter(self.entrant(entry)) for entry in self.design.judges]
            self._inputs.append([judge.name for judge in judges])
            return "judges", sources.JudgeSource(judges, prompts, context)
        if not callable(function := self.sources.python(given) if isinstance(given, str) else given):
            raise InputError("preferences takes a file, or a function of a prompt and two replies")
        self._inputs.append(code_digest(function))
        return "a function", sources.FunctionSource(function, prompts, context)

    def _self_play(self) -> SelfPlay:
        options = self._options
        if options.method == "maxmin":
            raise InputError("maxmin weighs groups of people, and a game has none; give preferences or several judges")
        plan = self._audit_plan(self.design.players[0] if self.design.players else self.given["model"] or "random")
        self._inputs.append([condition["settings"] for condition in storable(plan.identity).values()])
        if options.method != "spin":
            return SelfPlay(plan, None)
        return SelfPlay(plan, build_entrant(options.demonstrations or "nash", self.given, self.sources).player)

    def _audit_plan(self, player: object, **settings: object) -> Plan:
        audit = {"task": "audit", "judges": [], "players": [player], "out": None}
        return Plan({**self.given, **audit, **settings}, self.sources)

    def _audit_plans(self, name: str, model: str | None = None) -> list[Plan]:
        """A plan for each framing in `audits`, for a model that is by default the untrained one."""
        if not self._player:
            return []
        entry = {**self._player.given.model_dump(), "name": name, "model": model or self._player.model}
        plans = [self._audit_plan(entry, conditions=[framing], sweep={}) for framing in self._options.audits]
        for case in itertools.chain(*map(cases, plans)):
            if not case.tree:
                raise InputError(f"audits takes games whose information sets can all be listed. {case.too_large}")
        return plans

    @classmethod
    def estimates(cls, findings: TrainingFindings) -> Iterable[FrameRow]:
        return ({"method": result["method"], **row} for result in findings["results"] for row in result["history"])

    @classmethod
    def stored_findings(cls, record: Record, folder: RunFolder) -> TrainingFindings | None:
        """The findings so far, since rounds can be shown before the last is over."""
        return record.note("findings") or None

    def to_ask_again(self, record: Record) -> Iterable[Reopened]:
        return ()  # Rounds of training stand as they are.

    async def conduct(self, call_source: CallSource) -> TrainingFindings:
        lesson = self._source if isinstance(self._source, Lesson) else None
        has_pairs = isinstance(self._source, sources.PairSource) or (lesson and lesson.drawn_from)
        findings = TrainingFindings(
            source=self._kind,
            rounds=self._options.rounds,
            demonstrations="the chosen replies" if has_pairs else self._options.demonstrations or "nash",
            model=self._name,
            measure=lesson.measure if lesson else "exploitability",
            results=[],
        )
        if not self._player:
            assert lesson is not None
            await self._train_on_table(lesson, findings)
            return findings
        if isinstance(call_source, StoredSource):
            raise InputError("a model's weights can't be worked out from a record, so there is nothing to verify")
        before = await self._audit(call_source, self._first_audits)
        if self.folder is None:  # A dry run, which only counts the calls.
            await self._dry_run_judges(call_source)
            await self._audit(call_source, self._audit_plans(f"{self._name}, trained"))
            return findings
        place = self.folder / TRAINED
        findings["trained"] = EMBEDDED + ("" if place.is_absolute() else "./") + place.as_posix()
        await self._fine_tune(call_source, findings, self.folder)
        last_audits = self._audit_plans(f"{self._name}, after round {self._options.rounds}", findings["trained"])
        after = await self._audit(call_source, last_audits)
        findings["audits"] = [*map(_audit_pair, self._first_audits, before, after)]
        return findings

    async def _train_on_table(self, lesson: Lesson, findings: TrainingFindings) -> None:
        """Put in the findings the result of the method that is named, or else of all that the lesson allows."""
        applies = {"maxmin": len(lesson.groups) > 1, "spin": bool(lesson.demonstrated)}
        named = self._options.method
        for method in [named] if named else [method for method in METHODS if applies.get(method, True)]:
            self.progress = None, method
            findings["results"].append(await asyncio.to_thread(train_exactly, lesson, method, self._options))

    async def _fine_tune(self, call_source: CallSource, findings: TrainingFindings, folder: Path) -> None:
        """Train the model, and put its result in the findings. They are stored after each round."""
        from arena.tasks.train.learner import Learner
        from arena.tasks.train.loop import TrainingLoop

        assert self._player is not None
        self.say(f"Loading {self._player.model} to train")
        learner = await asyncio.to_thread(Learner, self._player, self._options, self._seed)
        self.say(f"Training by {self._options.method} on {learner.device}, in {folder}")
        loop = TrainingLoop(learner, self._source, self._options, folder)
        findings["results"] = [{"method": loop.method, "history": loop.history}]
        while len(loop.history) < self._options.rounds:
            self.progress = loop.progress()
            await loop.take_round(call_source)
            call_source.note(checkpoint=len(loop.history), findings=findings)
        if loop.is_averaged:
            self.progress = 1, "learning the mean of the rounds' policies"
        end = await loop.finish(call_source)
        if end.lesson.drawn_from == "model":
            outcome = await self._compare_with_start(call_source, learner, end.lesson)
        else:
            outcome = end.lesson.outcome(end.policies)
            outcome |= {"first_policy": end.lesson.listed(end.references), "is_mean": loop.is_averaged}
        findings["results"] = [{"method": loop.method, "history": loop.history, **outcome}]

    async def _audit(self, call_source: CallSource, plans: Sequence[Plan]) -> list[AuditExcerpt]:
        self.progress = None, "auditing"
        excerpts: list[AuditExcerpt] = []
        for plan in plans:
            call_source.admit(plan.conditions)
            audits, _ = await conduct(plan, cases(plan), call_source)
            for audit in cast(list[TreeFindings], audits):  # Only a game whose tree can be listed is trained on.
                excerpts.append(
                    AuditExcerpt(
                        nash_conv=audit["nash_conv"],
                        exact=audit["exact"],
                        legal_mass=audit.get("legal_mass"),
                        unseen=audit["unseen"],
                        policy=audit["policy"],
                    )
                )
        return excerpts

    async def _compare_with_start(self, call_source: CallSource, learner: "Learner", last: Lesson) -> MethodOutcome:
        """Examples of replies before and after training; and, if the source can compare them, how often the new win.

        That is on the prompts that would come next, which are new unless the rounds have used all.
        """
        judge = self._source if isinstance(self._source, ComparingSource) else None
        prompts = judge.prompts_of(self._options.rounds) if judge else [prompt.caption for prompt in last.prompts]
        self.progress = 1, "comparing with the start"
        chats = [*map(self._chat, prompts)]
        before = await asyncio.to_thread(learner.replies, chats, "end", reference=True)
        after = await asyncio.to_thread(learner.replies, chats, "end")
        samples = [*zip(prompts, before, after, strict=True)]
        examples = [ExampleReplies(prompt=text, before=old[0], after=new[0]) for text, old, new in samples[:_EXAMPLES]]
        if not judge:
            return {"examples": examples}
        pairs = [(text, *replies) for text, old, new in samples for replies in zip(new, old, strict=True)]
        chances = np.array(await judge.compare(call_source, pairs))
        # With one prompt the interval is about that one, and its samples are the units.
        units = np.arange(len(pairs)) // (self._options.samples if len(prompts) > 1 else 1)
        rates = [Tally(Clusters(units[-1] + 1)).add(units, of_group).estimate((0, 1)) for of_group in chances.T]
        return {"examples": examples, "win_rate": dict(zip(judge.groups, rates, strict=True))}

    async def _dry_run_judges(self, call_source: CallSource) -> None:
        """Put as many questions to the judges as training would, with filler for the model's replies."""
        assert self._player is not None
        if not isinstance(source := self._source, sources.JudgeSource):
            return
        filler = "word " * ((self._player.settings.max_tokens or 0) // 2)
        replies = (f"{filler}{number}" for number in itertools.count())
        rounds, samples = self._options.rounds, self._options.samples

        async def draw(prompts: Sequence[Messages]) -> list[list[str]]:
            return [[*itertools.islice(replies, samples)] for _ in prompts]

        for round in range(rounds):
            await source.lesson(round, draw, call_source)
        last = [(text, filler, next(replies)) for text in source.prompts_of(rounds) for _ in range(samples)]
        await source.compare(call_source, last)


def _audit_pair(plan: Plan, before: AuditExcerpt, after: AuditExcerpt) -> AuditPair:
    tree = cases(plan)[0].tree
    assert tree is not None
    label = plan.conditions[0].label
    return {"condition": label, "uniform": nash_conv(tree, tree.uniform), "before": before, "after": after}
