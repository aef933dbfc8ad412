"""From the keys of `arena train` to its findings."""

import asyncio
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.agents.llm.embedded import TRAINED, checked_source
from arena.agents.llm.messages import Messages
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import plain_chat
from arena.agents.llm.settings import EMBEDDED
from arena.calls.sources import CallSource, StoredSource
from arena.common.errors import InputError, require_extra, validated
from arena.config import layers
from arena.config.code import code_digest, is_python
from arena.config.files import Sources
from arena.config.storable import storable
from arena.formats import preferences
from arena.games.luck import address
from arena.plugins.players import build_entrant
from arena.record.folder import RunFolder
from arena.record.store import Record, Reopened
from arena.reporting.notebook import FrameRow
from arena.reporting.report import Report
from arena.runner.inquiry import Findings, Inquiry
from arena.runner.plan import Plan
from arena.solvers.extensive.best_response import nash_conv
from arena.solvers.learning.self_play import AVERAGED, METHODS
from arena.stats.estimates import Clusters, Tally
from arena.tasks.audit.conduct import cases, conduct
from arena.tasks.train import exact, sources
from arena.tasks.train.games import SelfPlay
from arena.tasks.train.report import contents
from arena.tasks.train.settings import TrainingSettings
from arena.tasks.train.sources import Compared, Constant, Source

if TYPE_CHECKING:
    from arena.tasks.train.learner import Learner

_TABLE_ROUNDS, _MODEL_ROUNDS = 5000, 10
_MAY_CHANGE = {"rounds", "learning_rate", "audits", "preferences", "demonstrations", "prompts"}
_TAU, _GAME_TAU = 0.1, 0.01  # Few moves earn a whole range of payoffs more, so a game's preferences are mild.
_EXAMPLES = 5


class Training(Inquiry[Findings]):
    name, noun = "train", "a training run"

    takes_sweep = True

    def __init__(self, config: layers.Config, files: Sources) -> None:
        super().__init__(config, files)
        self._subject, options = self.subject(), validated(TrainingSettings, config["train"])
        in_a_game = not (options.preferences or self.design.judges)
        options = options.model_copy(update={"tau": options.tau or (_GAME_TAU if in_a_game else _TAU)})
        usual = "spin" if options.demonstrations and not options.preferences else "nash_md" if self._subject else None
        rounds = options.rounds or (_MODEL_ROUNDS if self._subject else _TABLE_ROUNDS)
        self._options = options = options.model_copy(update={"method": options.method or usual, "rounds": rounds})
        self._player = self._checked_player()
        self._seed, self._digests = address(self.design.seed) % 2**63, list[Any]()
        self._kind, self._source = self._find_source()
        if options.method in (None, "nash_md") and (options.rate or 0) * (options.tau or 0) > 1:
            raise InputError("for nash_md, rate times tau can't be above 1")
        if not self._player and not isinstance(self._source, Constant):
            raise InputError(f"only a model can be trained on {self._kind}; name one, as in model=smollm2")
        if options.audits and not (self._player and self._kind == "a game"):
            raise InputError("audits is for a model that is trained on a game")
        self._before = (
            self._audit_plans(self._subject.name, self._player.model) if self._subject and self._player else []
        )
        kept = {key: value for key, value in options.model_dump(exclude=_MAY_CHANGE).items() if self._player}
        own = dict(self._subject.identity) if self._subject else {}
        self.bind(**kept, **own, **{"what it learns from": f"{address(self._digests):016x}"})

    def _checked_player(self) -> ModelPlayer | None:
        if not self._subject:
            return None
        player = self._subject.player
        assert isinstance(player, ModelPlayer)
        if not player.model.startswith(EMBEDDED):
            raise InputError(
                f"the weights of {player.model} can't be reached; train takes a model that begins with hf/"
            )
        if self.execution.workers or self.execution.scheduler or player.settings.temperature != 1:
            raise InputError(
                "a model is trained in this process, at llm.temperature=1; drop that, workers and scheduler"
            )
        if player.settings.thinking:
            raise InputError("a model is trained on replies without a thought before them; drop llm.thinking")
        require_extra("local", "training", "peft")
        checked_source(player.model)
        return player

    def _chat(self, text: str) -> Messages:
        return plain_chat(self._player.settings, text) if self._player else []

    def _read(self, name: Any, reader: Any) -> Any:
        self._digests.append(self.sources.text(str(name)))
        return self.sources.table(str(name), reader)

    def _find_source(self) -> tuple[str, Source]:
        options, given = self._options, self._options.preferences
        usual = options, self._chat, self._seed
        if given and self.design.judges:
            raise InputError("give preferences or judges, not both")
        if isinstance(shown := options.demonstrations, str) and Path(shown).suffix and not is_python(shown):
            if options.method != "spin":
                raise InputError("a file of demonstrations is for method=spin")
            return "demonstrations", sources.Demonstrations(self._read(shown, preferences.demonstrations), *usual)
        if isinstance(given, str | Path) and not is_python(str(given)):
            return "a file", self._read(given, lambda file: sources.from_file(file, *usual, not self._player))
        if not (given or self.design.judges):
            return "a game", Constant(self._game())
        if options.method == "spin":
            raise InputError("spin learns from demonstrations, not from preferences; give demonstrations=FILE")
        prompts = [options.prompt] if options.prompt else options.prompts
        if not prompts:
            raise InputError("judges and functions compare replies to prompts; give prompts=FILE")
        self._digests.append(
            prompts := prompts if isinstance(prompts, list) else self._read(prompts, preferences.prompts)
        )
        if not given:
            judges = [self.enter(self.entrant(each)) for each in self.design.judges]
            self._digests.append([each.name for each in judges])
            return "judges", sources.ByJudges(judges, options.question, prompts, *usual)
        if not callable(function := self.sources.python(given) if isinstance(given, str) else given):
            raise InputError("preferences takes a file, or a function of a prompt and two replies")
        self._digests.append(code_digest(function))
        return "a function", sources.ByFunction(function, prompts, *usual)

    def _audit(self, player: Any, **more: Any) -> Plan:
        audit = {"task": "audit", "judges": [], "players": [player], "out": None}
        return Plan({**self.given, **audit, **more}, self.sources)

    def _game(self) -> SelfPlay:
        options = self._options
        if options.method == "maxmin":
            raise InputError("maxmin weighs groups of people, and a game has none; give preferences or several judges")
        plan = self._audit((self.design.players or [self.given["model"] or "random"])[0])
        self._digests.append([each["settings"] for each in storable(plan.identity).values()])
        wanted = options.method == "spin"
        return SelfPlay(
            plan, build_entrant(options.demonstrations or "nash", self.given, self.sources).player if wanted else None
        )

    def _audit_plans(self, name: str, model: str) -> list[Plan]:
        assert self._player is not None
        entry = {**self._player.given.model_dump(), "name": name, "model": model}
        plans = [self._audit(entry, conditions=[each], sweep={}) for each in self._options.audits]
        for case in (case for plan in plans for case in cases(plan) if not case.tree):
            raise InputError(f"audits takes games whose information sets can all be listed. {case.too_large}")
        return plans

    @classmethod
    def report(cls, findings: Findings) -> Report:
        return contents(findings)

    @classmethod
    def estimates(cls, findings: Findings) -> Iterable[FrameRow]:
        return ({"method": result["method"], **row} for result in findings["results"] for row in result["history"])

    @classmethod
    def stored_findings(cls, record: Record, folder: RunFolder) -> Findings | None:
        """The rounds so far can be shown before the last is over."""
        return record.note("findings") or None

    def to_ask_again(self, record: Record) -> Iterable[Reopened]:
        return ()  # Rounds of training stand as they are.

    async def conduct(self, call_source: CallSource) -> Findings:
        options = self._options
        found: Findings = {"source": self._kind, "rounds": options.rounds}
        pairs = isinstance(self._source, sources.Pairs) or getattr(
            getattr(self._source, "only", None), "drawn_from", None
        )
        found["demonstrations"] = "the chosen replies" if pairs else options.demonstrations or "nash"
        if self._player:
            if isinstance(call_source, StoredSource):
                raise InputError("a model's weights can't be worked out from a record, so there is nothing to verify")
            return await self._with_model(call_source, found)
        assert isinstance(self._source, Constant)
        lesson = self._source.only
        unfit = {"maxmin": not lesson.groups[1:], "spin": not lesson.demonstrated}
        results = []
        for method in [options.method] if options.method else [each for each in METHODS if not unfit.get(each)]:
            exact.check(method, options)
            self.progress = None, method
            results.append(await asyncio.to_thread(exact.trained, lesson, method, options))
        return found | {"model": None, "measure": lesson.measure, "results": results}

    async def _with_model(self, call_source: CallSource, found: Findings) -> Findings:
        assert self._subject is not None
        assert self._player is not None
        options, name = self._options, self._subject.name
        before = await self._audited(call_source, self._before)
        if self.folder is None:
            await self._rehearse(call_source)
            return {
                "after": await self._audited(call_source, self._audit_plans(f"{name}, trained", self._player.model))
            }
        result = await self._fine_tuned(call_source, found, self.folder)
        after = await self._audited(
            call_source, self._audit_plans(f"{name}, after round {options.rounds}", found["trained"])
        )
        return found | {"results": [result], "audits": [*map(_side_by_side, self._before, before, after)]}

    async def _fine_tuned(self, call_source: CallSource, found: Findings, folder: Path) -> Findings:
        """Also adds to `found` what an unfinished run can tell."""
        assert self._subject is not None
        assert self._player is not None
        options, name = self._options, self._subject.name
        from arena.tasks.train.learner import Learner
        from arena.tasks.train.loop import Loop

        self.say(f"Loading {self._player.model} to train")
        learner = await asyncio.to_thread(Learner, self._player, options, self._seed)
        self.say(f"Training by {options.method} on {learner.device}, in {folder}")
        loop = Loop(learner, self._source, options, folder, lambda *progress: setattr(self, "progress", progress))
        place = folder / TRAINED
        found |= {"model": name, "trained": EMBEDDED + ("" if place.is_absolute() else "./") + place.as_posix()}
        found |= {"measure": "nash_conv" if self._kind == "a game" else "exploitability"}
        result: Findings = {"method": options.method, "history": loop.history}
        end = await loop.run(
            call_source, lambda: call_source.note(checkpoint=len(loop.history), findings=found | {"results": [result]})
        )
        if end.lesson.drawn_from != "model":
            result |= exact.outcome(end.lesson, end.policies) | {"first_policy": end.lesson.listed(end.references)}
            result["is_mean"] = options.method in AVERAGED and isinstance(self._source, Constant)
        else:
            result |= await self._before_and_after(call_source, learner, [each.caption for each in end.lesson.prompts])
        return result

    async def _audited(self, call_source: CallSource, plans: Sequence[Plan]) -> list[Findings]:
        self.progress, lines = (None, "auditing"), []
        for plan in plans:
            call_source.admit(plan.conditions)
            lines += (await conduct(plan, cases(plan), call_source))[0]
        return lines

    async def _before_and_after(self, call_source: CallSource, learner: "Learner", prompts: Sequence[str]) -> Findings:
        """On the prompts that would come next, which are new unless the rounds have used all."""
        source = self._source
        prompts = source.rota(int(self._options.rounds or 0)) if isinstance(source, Compared) else prompts
        self.progress, chats = (1, "comparing with the start"), [*map(self._chat, prompts)]
        old, new = [await asyncio.to_thread(learner.replies, chats, "end", reference) for reference in (True, False)]
        examples = [
            {"prompt": text, "before": a[0], "after": b[0]}
            for text, a, b in zip(prompts[:_EXAMPLES], old, new, strict=False)
        ]
        if not isinstance(source, Compared):
            return {"examples": examples}
        pairs = [(text, b, a) for text, *own in zip(prompts, old, new, strict=True) for a, b in zip(*own, strict=True)]
        chances = np.array(await source.compared(call_source, pairs))
        # With one prompt the interval is about that one, and its samples are the units.
        units = np.arange(len(pairs)) // (self._options.samples if prompts[1:] else 1)
        rates = [Tally(Clusters(units[-1] + 1)).add(units, own).estimate((0, 1)) for own in chances.T]
        return {"examples": examples, "win_rate": dict(zip(source.groups, rates, strict=True))}

    async def _rehearse(self, call_source: CallSource) -> None:
        assert self._player is not None
        numbers, filler = itertools.count(), "word " * ((self._player.settings.max_tokens or 0) // 2)

        async def draw(prompts: Sequence[Messages]) -> list[list[str]]:
            return [[f"{filler}{next(numbers)}" for _ in range(self._options.samples)] for _ in prompts]

        if isinstance(source := self._source, sources.ByJudges):
            for round in range(rounds := int(self._options.rounds or 0)):
                await source.lesson(round, draw, call_source)
            last = [(text, filler, own) for text in source.rota(rounds) for own in (await draw([[]]))[0]]
            await source.compared(call_source, last)


def _side_by_side(plan: Plan, before: Findings, after: Findings) -> Findings:
    tree = cases(plan)[0].tree
    assert tree is not None
    kept = ("nash_conv", "exact", "legal_mass", "policy")
    return {
        "condition": plan.conditions[0].label,
        "uniform": nash_conv(tree, tree.uniform),
        **{when: {key: own.get(key) for key in kept} for when, own in (("before", before), ("after", after))},
    }
