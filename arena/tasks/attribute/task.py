"""Shares of a reply, or of a recorded move, among the parts of its prompt or the sublayers of its model."""

from collections import Counter
from collections.abc import Iterable, Sequence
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
from arena.reporting.report import Report
from arena.runner.inquiry import Findings, Inquiry
from arena.solvers.social_choice import tokenshap
from arena.solvers.social_choice.shapley import MAX_PLAYERS, Coalitions
from arena.stats.estimates import Estimate, excludes, normal_interval, of_draws
from arena.tasks.attribute import models, moves
from arena.tasks.attribute.coalition_value import SCORED, CoalitionValue, answer_key
from arena.tasks.attribute.prompts import Piece, assembled, cut, cutter
from arena.tasks.attribute.report import contents

_LEVELS = ("paragraphs", "sentences", "words")
_OTHER_ANSWERS = 3


class AttributionSettings(Checked):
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


class Attribution(Inquiry[Findings]):
    name, noun = "attribute", "an attribution"

    def __init__(self, config: Config, sources: Sources) -> None:
        super().__init__(config, sources)
        self._options = options = validated(AttributionSettings, config["attribute"])
        if bool(options.source) == bool(options.prompt):
            raise InputError('give a text file, the folder of a run, or prompt="Some text"')
        self._about: dict[str, Any] = {}
        self._asked: MoveKind | None = None
        is_run = (
            options.source and options.source not in self.sources.texts and self.sources.find(options.source).is_dir()
        )
        entrant, target = self._of_move() if is_run else self._of_text()
        assert isinstance(entrant.player, ModelPlayer)
        self._model, value = entrant.player.model, self._value(entrant.player)
        self._by = self._cut()
        self._layers = models.sublayer_names(self._model) if self._by == "layers" else []
        scores_moves = value in SCORED and self._asked is not None
        self._respondent = self.enter(entrant, decide="score" if scores_moves else "generate", temperature=0.0)
        self._worth = CoalitionValue(self._respondent, value, self._asked, target)
        self._coalitions(len(self._layers or self._open(self._pieces)))
        self.unforeseen = 2 * options.evaluations * (options.method == "textgenshap")
        self.bind(**{"the prompt": f"{address(self._messages):016x}"})

    def _of_text(self) -> tuple[Entrant, Any]:
        options, entrant = self._options, self.subject()
        if not entrant:
            raise InputError("name the model, as in model=openai/gpt-5.4-mini or model=smollm2")
        assert isinstance(entrant.player, ModelPlayer)
        text, settings = (options.prompt or self.sources.text(str(options.source))).strip(), entrant.player.settings
        asked = f"\n\n{options.question}" if options.question else ""
        self._messages = plain_chat(settings, text + asked)
        self._pieces = [Piece(0, each["content"], None) for each in self._messages[:-1]]
        self._pieces += [Piece(len(self._pieces), text), Piece(len(self._pieces), asked, None)]
        return entrant, None if options.target is None else str(options.target)

    def _of_move(self) -> tuple[Entrant, Any]:
        options, usual = self._options, defaults()["llm"]
        folder = RunFolder.existing(self.sources.locate(str(options.source)))
        llm = {key: value for key, value in self.given["llm"].items() if value != usual.get(key)}
        plan, trust = moves.stored_plan(folder, llm, self.sources.trust)
        found = moves.recorded(plan, folder, **options.model_dump(include={"match", "round", "step", "seat"}))
        self._messages, self._pieces, self._asked = found.messages, found.pieces, found.asked
        try:
            target = found.move if options.target is None else found.asked.named(options.target)
        except IllegalMoveError as error:
            raise InputError(f"target is no move there: {error}") from None
        self._about = {
            "move": found.about | {"move": found.asked.name(found.move), "shown": found.asked.show(found.move)}
        }
        if not (entrant := self.subject()):
            player = found.entrant.player
            assert isinstance(player, ModelPlayer)
            trust.check_model(player.model, player.settings)
        return entrant or found.entrant, target

    def _value(self, player: ModelPlayer) -> str:
        options, asked, embedded = self._options, self._asked, player.model.startswith(EMBEDDED)
        if options.by == "layers" and not embedded:
            raise InputError(
                f"the layers of {player.model} can't be reached; by=layers takes a model that begins with hf/"
            )
        if options.by == "layers" and (options.value not in (None, *SCORED) or options.method == "textgenshap"):
            raise InputError("by=layers takes value=probability or log_probability, and not textgenshap")
        if options.value in SCORED and not embedded and not (asked and asked.options):
            raise InputError(f"{player.model} can't score a given text; use value=similarity or value=answer")
        if options.value == "similarity" and asked:
            raise InputError("a move is made or not; use value=answer or value=probability")
        if options.value:
            return options.value
        if options.by == "layers" or (asked and (embedded or (asked.options and player.settings.decide == "score"))):
            return "probability"
        if asked or options.method == "textgenshap" or (options.target is not None and not embedded):
            return "answer"
        return "log_probability" if embedded and options.method != "tokenshap" else "similarity"

    def _cut(self) -> str:
        """By default, the coarsest cut that gives several parts. A move's prompt comes in parts already."""
        options = self._options
        if options.by == "layers" or (self._asked and not options.by):
            return options.by or "parts"
        usual = {"textgenshap": _LEVELS, "tokenshap": _LEVELS[2:]}.get(options.method, _LEVELS[1:])
        for by in [options.by] if options.by else usual:
            where = models.token_cutter(self._model) if by == "tokens" else cutter(by)
            if len(self._open(pieces := [part for each in self._pieces for part in cut(each, where)])) > 1:
                self._pieces = pieces
                return by
        raise InputError(f"the prompt has fewer than two {by}, so there is nothing to share out")

    @staticmethod
    def _open(pieces: Sequence[Piece]) -> list[int]:
        return [at for at, piece in enumerate(pieces) if piece.kind]

    def _coalitions(self, parts: int) -> Coalitions:
        options, index = self._options, "banzhaf" if self._options.method == "banzhaf" else "shapley"
        try:
            return Coalitions(parts, None if options.exact else options.evaluations, index, address(self.design.seed))  # type: ignore[arg-type]
        except InputError as error:
            error.add_note(
                "A coarser cut, such as by=paragraphs, has fewer; method=textgenshap goes from coarse to fine."
            )
            raise

    @classmethod
    def report(cls, findings: Findings) -> Report:
        return contents(findings)

    @classmethod
    def estimates(cls, findings: Findings) -> Iterable[FrameRow]:
        return ({"part": part["text"], "kind": part["kind"], **part["value"]} for part in findings["parts"])

    async def conduct(self, call_source: CallSource) -> Findings:
        await self._worth.settle(call_source, self._messages)
        if self._worth.target == "" and not self._asked:
            raise InputError(
                f"{self._respondent.name} gave no reply to the whole prompt; name a target, or raise llm.max_tokens"
            )
        pieces, chosen, levels = self._pieces, self._open(self._pieces), list[Findings]()
        values: dict[int, float] = {}
        for by in [self._by, *(_LEVELS[_LEVELS.index(self._by) + 1 :] if self._by in _LEVELS else _LEVELS[2:])]:
            if levels:
                pieces, chosen, values = self._finer(pieces, chosen, values, by)
            if len(chosen) > 1 or not levels:
                levels.append({"by": by} | await self._level(call_source, pieces, chosen))
                values |= (
                    {}
                    if self._layers
                    else {
                        chosen[each["index"]]: each["value"]["mean"] * excludes(each["value"])
                        for each in levels[-1]["parts"]
                    }
                )
            if self._options.method != "textgenshap":
                break
        target = self._asked.name(self._worth.target) if self._asked else self._worth.target
        about = {
            "model": self._respondent.name,
            "method": self._options.method,
            "value": self._worth.value,
            "target": target,
        }
        prompt = [
            {"role": self._messages[piece.message]["role"], "text": piece.text, "value": values.get(at)}
            for at, piece in enumerate(pieces)
        ]
        return about | self._about | levels[0] | {"finer": levels[1:], "prompt": prompt}

    def _finer(
        self, pieces: Sequence[Piece], chosen: Sequence[int], values: dict[int, float], by: str
    ) -> tuple[list[Piece], list[int], dict[int, float]]:
        """Open the parts that matter most, as far as the evaluations go. The others stay in the prompt."""
        best, room = max((values[at] for at in chosen), default=0), min(MAX_PLAYERS, self._options.evaluations // 4)
        opened = {}
        for at in sorted(chosen, key=lambda at: -values[at]):
            if 0 < values[at] >= self._options.threshold * best and len(parts := cut(pieces[at], cutter(by))) <= room:
                opened[at], room = parts, room - len(parts)
        finer = [(at, part) for at, piece in enumerate(pieces) for part in opened.get(at, [piece])]
        kept = {new: values[at] for new, (at, part) in enumerate(finer) if at in values and part.kind}
        return (
            [part for _, part in finer],
            [new for new, (at, part) in enumerate(finer) if at in opened and part.kind],
            kept,
        )

    async def _level(self, call_source: CallSource, pieces: Sequence[Piece], chosen: Sequence[int]) -> Findings:
        options, count, observed = self._options, len(self._layers or chosen), list[Any]()
        if options.method == "tokenshap":
            asked = tokenshap.coalitions(
                count, 2**count if options.exact else options.evaluations, address(self.design.seed)
            )
            observed = await self._observed(call_source, pieces, chosen, asked, 0, len(asked))
            values, exact = self._worth.values(observed), len(asked) == 2**count - 2
            estimates, ends = _tokenshap(asked, values, exact), {}
        else:
            game, most = self._coalitions(count), 2**count if options.exact else min(2**count, options.evaluations)
            while len(batch := game.more(self._worth.values(observed))):
                observed += await self._observed(call_source, pieces, chosen, batch, len(observed), most)
            asked, values = game.asked, self._worth.values(observed)
            found = game.estimate(values)
            estimates, exact = [*map(normal_interval, found.values, found.errors)], found.exact
            ends = {"without_any": float(values[0]), "with_all": float(values[1])}
            ends |= self._other_answers(game, observed, [pieces[at].text.strip() for at in chosen])
        alone = {
            int(row.argmin()): float(own) for row, own in zip(asked, values, strict=True) if row.sum() == count - 1
        }
        named: list[tuple[str, str | None]] = [(name, name.split()[0]) for name in self._layers] or [
            (pieces[at].text.strip(), pieces[at].kind) for at in chosen
        ]
        parts = [
            {"index": at, "text": text, "kind": kind, "value": estimates[at], "without_it": alone.get(at)}
            for at, (text, kind) in enumerate(named)
        ]
        ordered = [parts[at] for at in sorted(range(count), key=lambda at: -round(estimates[at]["mean"], 12))]
        return {"exact": exact, "evaluations": len(asked), **ends, "parts": ordered}

    async def _observed(
        self,
        call_source: CallSource,
        pieces: Sequence[Piece],
        chosen: Sequence[int],
        coalitions: Array,
        before: int,
        most: int,
    ) -> list[Any]:
        """Coalitions that read alike, as where a word comes twice, are one question."""
        questions = [
            (self._messages, np.flatnonzero(~row).tolist())
            if self._layers
            else (assembled(self._messages, pieces, {chosen[at] for at in np.flatnonzero(~row).tolist()}), [])
            for row in coalitions
        ]
        distinct, found = {repr(each): each for each in questions}, dict[str, Any]()

        async def observe(key: str) -> None:
            found[key] = await self._worth.observe(call_source, *distinct[key])
            self.progress = (before + len(found)) / most, f"{before + len(found):,} of {most:,} coalitions"

        await run_concurrently(
            sorted(distinct), observe, call_source.concurrency
        )  # In order, so that neighbours share their beginnings.
        return [found[repr(each)] for each in questions]

    def _other_answers(self, game: Coalitions, observed: Sequence[Any], texts: Sequence[str]) -> dict[str, Any]:
        """TextGenSHAP credits each answer that comes up, and not only the final one."""
        if self._options.method != "textgenshap" or self._worth.value != "answer" or self._asked:
            return {}
        keys = [*map(answer_key, observed)]
        others = Counter(key for key, own in zip(keys, self._worth.values(observed), strict=True) if not own)
        found = {key: game.estimate(np.array(keys) == key) for key, _ in others.most_common(_OTHER_ANSWERS)}
        return {
            "other_answers": [
                {
                    "answer": observed[keys.index(key)],
                    "part": texts[at],
                    "value": normal_interval(own.values[at], own.errors[at]),
                }
                for key, own in found.items()
                for at in [int(own.values.argmax())]
                if own.values[at] > 1e-9
            ]
        }


def _tokenshap(asked: Array, values: Array, exact: bool) -> list[Estimate]:
    """Its intervals resample the coalitions that were drawn at random."""
    count, dice, point = asked.shape[1], np.random.default_rng(0), tokenshap.scores(asked, values)
    picks = (np.r_[:count, dice.integers(count, len(asked), len(asked) - count)] for _ in range(200 * (not exact)))
    draws = [point, *(tokenshap.scores(asked[own], values[own]) for own in picks)]
    return [of_draws(own) for own in np.transpose(draws)]
