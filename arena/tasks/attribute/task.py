"""Shares of a reply, or of a recorded move, among the parts of its prompt or the sublayers of its model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import plain_chat
from arena.agents.llm.settings import EMBEDDED
from arena.calls.concurrency import run_concurrently
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError, InputError, validated
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.presets import defaults
from arena.config.settings import Checked, Text
from arena.games.luck import address
from arena.games.moves import MoveKind
from arena.plugins.entrant import Entrant
from arena.record.folder import RunFolder
from arena.reporting.notebook import FrameRow
from arena.runner.inquiry import Inquiry
from arena.solvers.social_choice import tokenshap
from arena.solvers.social_choice.shapley import MAX_PLAYERS, Coalitions, Index
from arena.stats.estimates import Estimate, certain, excludes
from arena.tasks.attribute import models, moves
from arena.tasks.attribute.coalition_value import SCORED, CoalitionValue, answer_key
from arena.tasks.attribute.findings import AttributedPart, AttributionFindings, AttributionLevel, OtherAnswer
from arena.tasks.attribute.prompts import CutPrompt, Piece, cut, cutter, removable
from arena.tasks.attribute.report import attribution_report
from arena.tasks.attribute.values import with_intervals
from arena.tasks.attribute.verdicts import is_beyond_noise

_LEVELS = ("paragraphs", "sentences", "words")
_OTHER_ANSWERS = 3

Players = Sequence[tuple[str, str]]  # The text and the kind of each part or sublayer.


class AttributionSettings(Checked):
    """The keys of an attribution. Their defaults and meanings are in conf/config.yaml."""

    source: Text | None
    prompt: Text | None
    question: Text | None
    by: Literal["tokens", "words", "sentences", "lines", "paragraphs", "layers"] | None
    method: Literal["shapley", "banzhaf", "tokenshap", "textgenshap"]
    value: Literal["log_probability", "probability", "similarity", "answer"] | None
    target: Any
    evaluations: int = Field(ge=2, le=100_000)
    exact: bool
    threshold: float = Field(ge=0, le=1)
    match: int | str
    round: int = Field(ge=1)
    step: int | None = Field(ge=0)
    seat: int | None = Field(ge=0)


class Attribution(Inquiry[AttributionFindings]):
    """The task of `arena attribute`: a coalitional game whose players are parts of a prompt, or sublayers."""

    name, noun = "attribute", "an attribution"
    report = staticmethod(attribution_report)

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        self._options = options = validated(AttributionSettings, config["attribute"])
        if bool(options.source) == bool(options.prompt):
            raise InputError('attribute explains one thing; give a text file, the folder of a run, or prompt="Text"')
        self._recorded: moves.RecordedMove | None = None
        self._asked: MoveKind | None = None
        is_run = options.source and options.source not in sources.texts and sources.find(options.source).is_dir()
        entrant, target = self._load_move() if is_run else self._load_text()
        assert isinstance(entrant.player, ModelPlayer)
        self._model, kind = entrant.player.model, self._value_kind(entrant.player)
        self._by, self._pieces = self._first_cut()
        self._layers = models.sublayer_names(self._model) if self._by == "layers" else []
        scores_moves = kind in SCORED and self._asked is not None
        self._respondent = self.enter(entrant, decide="score" if scores_moves else "generate", temperature=0.0)
        self._worth = CoalitionValue(self._respondent, kind, self._asked, target)
        self._coalitions(len(self._layers or removable(self._pieces)))  # Refuses too many parts, before any call.
        self.unforeseen = 2 * options.evaluations if options.method == "textgenshap" else 0
        self.bind(**{"the prompt": f"{address(self._messages):016x}"})

    def _load_text(self) -> tuple[Entrant, str | None]:
        """Make the prompt from the user's text, and return the model to ask and the target."""
        options = self._options
        if not (entrant := self.subject()):
            raise InputError("attribute has no model; name the model, as in model=openai/gpt-5.4-mini or model=smollm2")
        assert isinstance(entrant.player, ModelPlayer)
        text = (options.prompt or self.sources.text(str(options.source))).strip()
        question = f"\n\n{options.question}" if options.question else ""
        self._messages = plain_chat(entrant.player.settings, text + question)
        last = len(self._messages) - 1
        self._pieces = [Piece(0, message["content"], None) for message in self._messages[:last]]
        self._pieces += [Piece(last, text), Piece(last, question, None)]
        return entrant, None if options.target is None else str(options.target)

    def _load_move(self) -> tuple[Entrant, Any]:
        """Take the prompt of a move from a run, and return the model to ask and the target."""
        options, default_llm = self._options, defaults()["llm"]
        folder = RunFolder.existing(self.sources.locate(str(options.source)))
        llm = {key: value for key, value in self.given["llm"].items() if value != default_llm.get(key)}
        plan, trust = moves.stored_plan(folder, llm, self.sources.trust)
        recorded = moves.recorded_move(plan, folder, options.match, options.round, options.step, options.seat)
        self._recorded, self._asked = recorded, recorded.asked
        self._messages, self._pieces = recorded.messages, recorded.pieces
        try:
            target = recorded.move if options.target is None else recorded.asked.named(options.target)
        except IllegalMoveError as error:
            round = recorded.description["round"]
            raise InputError(f"target {options.target!r} is not a legal move in round {round}: {error}") from None
        if entrant := self.subject():
            return entrant, target
        player = recorded.entrant.player
        assert isinstance(player, ModelPlayer)
        trust.check_model(player.model, player.settings)
        return recorded.entrant, target

    def _value_kind(self, player: ModelPlayer) -> str:
        """What a coalition's worth is measured by: what the user chose, if the model allows it, or else a default."""
        options, asked = self._options, self._asked
        is_embedded = player.model.startswith(EMBEDDED)
        has_options = bool(asked and asked.options)
        if options.by == "layers" and not is_embedded:
            raise InputError(f"by=layers takes a model that begins with hf/; {player.model}'s can't be reached")
        if options.by == "layers" and (options.value not in (None, *SCORED) or options.method == "textgenshap"):
            raise InputError("by=layers takes value=probability or log_probability, and any method but textgenshap")
        if options.value in SCORED and not is_embedded and not has_options:
            raise InputError(f"{player.model} can't score a given text; use value=similarity or value=answer")
        if options.value == "similarity" and asked:
            raise InputError("value=similarity is for a text, not a move; use value=answer or value=probability")
        if options.value:
            return options.value
        if options.by == "layers" or (asked and is_embedded) or (has_options and player.settings.decide == "score"):
            return "probability"
        if asked or options.method == "textgenshap" or (options.target is not None and not is_embedded):
            return "answer"
        return "log_probability" if is_embedded and options.method != "tokenshap" else "similarity"

    def _first_cut(self) -> tuple[str, list[Piece]]:
        """The cut that the user chose, or else the coarsest with several parts. A move's prompt is cut already."""
        options = self._options
        if options.by == "layers" or (self._asked and not options.by):
            return options.by or "parts", self._pieces
        default_cuts = {"textgenshap": _LEVELS, "tokenshap": ("words",)}.get(options.method, ("sentences", "words"))
        for by in [options.by] if options.by else default_cuts:
            where = models.token_cutter(self._model) if by == "tokens" else cutter(by)
            pieces = [part for piece in self._pieces for part in cut(piece, where)]
            if len(removable(pieces)) > 1:
                return by, pieces
        raise InputError(f"the prompt has fewer than two {by}, so there is nothing to share out; give a longer one")

    def _coalitions(self, player_count: int) -> Coalitions:
        index: Index = "banzhaf" if self._options.method == "banzhaf" else "shapley"
        budget = None if self._options.exact else self._options.evaluations
        try:
            return Coalitions(player_count, budget, index, address(self.design.seed))
        except InputError as error:
            error.add_note("A coarser cut, as by=paragraphs, has fewer; method=textgenshap goes from coarse to fine.")
            raise

    @classmethod
    def estimates(cls, findings: AttributionFindings) -> Iterable[FrameRow]:
        return ({"part": part["text"], "kind": part["kind"], **part["value"]} for part in findings["parts"])

    async def conduct(self, call_source: CallSource) -> AttributionFindings:
        await self._worth.find_target(call_source, self._messages)
        prompt = CutPrompt(self._messages, self._by, self._pieces, removable(self._pieces), {})
        coarsest, finer = await self._level(call_source, prompt), []
        if self._options.method == "textgenshap":
            for by in _LEVELS[_LEVELS.index(self._by) + 1 :] if self._by in _LEVELS else ("words",):
                prompt = prompt.finer(by, self._options.threshold, min(MAX_PLAYERS, self._options.evaluations // 4))
                if len(prompt.players) > 1:
                    finer.append(await self._level(call_source, prompt))
        findings: AttributionFindings = {
            "model": self._respondent.name,
            "method": self._options.method,
            "value": self._worth.kind,
            "target": self._asked.name(self._worth.target) if self._asked else self._worth.target,
            **coarsest,  # type: ignore[typeddict-item]  # Beside **, mypy asks for the optional "move".
            "finer": finer,
            "prompt": [
                {"role": self._messages[piece.message]["role"], "text": piece.text, "value": prompt.values.get(index)}
                for index, piece in enumerate(prompt.pieces)
            ],
        }
        if self._recorded:
            findings["move"] = self._recorded.description
        return findings

    async def _level(self, call_source: CallSource, prompt: CutPrompt) -> AttributionLevel:
        """Share the target's worth among the players of one cut, and note their values in `prompt`."""
        if self._layers:
            players = [(name, name.split()[0]) for name in self._layers]
        else:
            players = [(prompt.pieces[index].text.strip(), str(prompt.pieces[index].kind)) for index in prompt.players]
        share_out = self._by_tokenshap if self._options.method == "tokenshap" else self._by_shapley
        level = await share_out(call_source, prompt, players)
        if not self._layers:
            for part in level["parts"]:
                prompt.values[prompt.players[part["index"]]] = part["value"]["mean"] if excludes(part["value"]) else 0.0
        return level

    async def _by_tokenshap(self, call_source: CallSource, prompt: CutPrompt, players: Players) -> AttributionLevel:
        possible = 2 ** len(players)
        budget = possible if self._options.exact else self._options.evaluations
        coalitions = tokenshap.coalitions(len(players), budget, address(self.design.seed))
        worths = self._worth.values(await self._observe(call_source, prompt, coalitions, 0, len(coalitions)))
        exact = len(coalitions) == possible - 2
        parts = _ranked_parts(players, _tokenshap_estimates(coalitions, worths, exact), coalitions, worths)
        return AttributionLevel(by=prompt.by, exact=exact, evaluations=len(coalitions), parts=parts)

    async def _by_shapley(self, call_source: CallSource, prompt: CutPrompt, players: Players) -> AttributionLevel:
        sampler = self._coalitions(len(players))
        total = 2 ** len(players) if self._options.exact else min(2 ** len(players), self._options.evaluations)
        observations: list[Any] = []
        while len(batch := sampler.more(self._worth.values(observations))):
            observations += await self._observe(call_source, prompt, batch, len(observations), total)
        worths = self._worth.values(observations)
        result = sampler.estimate(worths)
        level = AttributionLevel(
            by=prompt.by,
            exact=result.exact,
            evaluations=len(worths),
            without_any=float(worths[0]),
            with_all=float(worths[1]),
            parts=_ranked_parts(players, with_intervals(result), sampler.asked, worths),
        )
        if self._options.method == "textgenshap" and self._worth.kind == "answer" and not self._asked:
            level["other_answers"] = [*_other_answers(sampler, players, observations, worths)]
        return level

    async def _observe(
        self, call_source: CallSource, prompt: CutPrompt, coalitions: Array, done: int, total: int
    ) -> list[Any]:
        """What the model gives for each coalition. Those that read alike, as where a word comes twice, are one call."""
        questions = []
        for members in coalitions:
            absent = np.flatnonzero(~members).tolist()
            questions.append((self._messages, absent) if self._layers else (prompt.without(absent), []))
        distinct, answers = {repr(question): question for question in questions}, {}

        async def ask(key: str) -> None:
            answers[key] = await self._worth.observe(call_source, *distinct[key])
            self.progress = (done + len(answers)) / total, f"{done + len(answers):,} of {total:,} coalitions"

        # In order, so that neighbours share their beginnings.
        await run_concurrently(sorted(distinct), ask, call_source.concurrency)
        return [answers[repr(question)] for question in questions]


def _ranked_parts(players: Players, values: list[Estimate], coalitions: Array, worths: Array) -> list[AttributedPart]:
    lacks_one = coalitions.sum(axis=1) == len(players) - 1
    without = dict(zip(coalitions[lacks_one].argmin(axis=1).tolist(), worths[lacks_one].tolist(), strict=True))
    parts = [
        AttributedPart(index=index, text=text, kind=kind, value=values[index], without_it=without.get(index))
        for index, (text, kind) in enumerate(players)
    ]
    return sorted(parts, key=lambda part: -round(part["value"]["mean"], 12))


def _other_answers(sampler: Coalitions, players: Players, replies: list[str], worths: Array) -> Iterator[OtherAnswer]:
    """The commonest answers besides the target, each with the part that brings it. TextGenSHAP credits these too."""
    keys = [*map(answer_key, replies)]
    others = Counter(key for key, worth in zip(keys, worths, strict=True) if not worth)
    for key, _ in others.most_common(_OTHER_ANSWERS):
        values = with_intervals(sampler.estimate(np.array(keys) == key))
        best = int(np.argmax([value["mean"] for value in values]))
        if values[best]["mean"] > 1e-9 and is_beyond_noise(values[best], len(values)):
            yield OtherAnswer(answer=replies[keys.index(key)], part=players[best][0], value=values[best])


def _tokenshap_estimates(coalitions: Array, worths: Array, exact: bool) -> list[Estimate]:
    """TokenSHAP's scores as the paper computes them, within limits for the scores that all coalitions would give."""
    scores = tokenshap.scores(coalitions, worths).tolist()
    if exact:
        return [*map(certain, scores)]
    lows, highs = (limits.tolist() for limits in tokenshap.score_limits(coalitions, worths))
    return [
        Estimate(mean=score, low=min(score, low), high=max(score, high))
        for score, low, high in zip(scores, lows, highs, strict=True)
    ]
