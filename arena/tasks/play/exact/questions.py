"""The questions that one player is asked in an exact condition, and where their calls are stored.

A call is stored under its prompt, so it stays of use when the field changes. Scores go under deal 0, and are shared by
all the questions that have the prompt. The kth sample of a prompt goes under deal k, and serves one question alone.
"""

import asyncio
import dataclasses
import functools
import json
from collections import Counter
from typing import Any

import numpy as np

from arena.agents.inspection import reads_labels
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import prompt
from arena.agents.player import Decision, NoMove, Player
from arena.calls.live import Caller
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.engine.matchup import Matchup
from arena.games.luck import Deal, address
from arena.games.rules import View
from arena.runner.reading import Reading
from arena.solvers.extensive.sequences import InformationSet, Sequences

_STEPS = 2**62
_LEAST_LEGAL = 0.1


class Questions:
    """Some information sets, each under every order of the labels. In `matchup` the player fills every seat."""

    def __init__(self, matchup: Matchup, sequences: Sequences) -> None:
        self.matchup, self.sequences, self.player = matchup, sequences, matchup.players[0]
        self.orders = matchup.game.presentations if reads_labels(self.player) else 1

    def __len__(self) -> int:
        return self.orders * len(self.sequences.situations)

    @functools.cached_property
    def score_steps(self) -> list[list[int]]:
        """By order and situation, the step under which a model's scores are stored."""
        game, situations = self.matchup.game, self.sequences.situations
        views = [[game.presented(order).view(at.state, at.seat) for at in situations] for order in range(self.orders)]
        return [[self.score_step(view) for view in by_situation] for by_situation in views]

    def score_step(self, view: View) -> int:
        assert isinstance(self.player, ModelPlayer)
        assert view.asked is not None
        options = [view.asked.show(move) for move in view.asked.options or ()]
        return address(json.dumps([prompt(view, self.player.settings), options])) % _STEPS

    def sample_step(self, order: int, index: int) -> int:
        """The step under which the samples of a question are stored."""
        return address(self.score_steps[order][index], order, self.sequences.situations[index].seat) % _STEPS

    @functools.cached_property
    def fewest_calls(self) -> int:
        """How many calls it takes to ask a model each question once, if it gives the scores that it may."""
        player = self.player
        assert isinstance(player, ModelPlayer)
        may_be_scored = not player.modules and player.given.decide in (None, "score")
        return len(set().union(*self.score_steps)) if may_be_scored else len(self)


class Answers:
    """What the readings of one model share: its scores, and how often each prompt has been sampled."""

    def __init__(self, questions: Questions, call_source: CallSource) -> None:
        self._matchup, self._call_source = questions.matchup, call_source
        self._callers: dict[int, Caller] = {}  # By deal.
        self._scoring: dict[int, asyncio.Lock] = {}  # By step, as are the rest.
        self._scored: dict[int, tuple[View, Decision | NoMove]] = {}
        self.sampled: Counter[int] = Counter()

    async def sample(self, player: Player, view: View, step: int) -> Decision | NoMove:
        self.sampled[step] += 1
        return await self._decide(player, view, self.sampled[step], step)

    async def score(self, player: Player, view: View, step: int) -> Decision | NoMove:
        async with self._scoring.setdefault(step, asyncio.Lock()):
            if step not in self._scored:
                self._scored[step] = view, await self._decide(player, view, 0, step)
        first, decision = self._scored[step]
        if isinstance(decision, NoMove) or not decision.probabilities or not decision.least:
            return decision
        # The same labels in the same order may stand for other moves here.
        moves = dict(zip(_options(first), _options(view), strict=True))
        shares = {moves[move]: share for move, share in decision.probabilities.items()}
        least = {moves[move]: share for move, share in decision.least.items()}
        return dataclasses.replace(decision, move=moves[decision.move], probabilities=shares, least=least)

    async def _decide(self, player: Player, view: View, deal: int, step: int) -> Decision | NoMove:
        lineup = self._matchup.lineup
        if deal not in self._callers:
            self._callers[deal] = self._call_source.caller(lineup, deal)
        luck = Deal(self._matchup.seed, deal).decision(0, step, lineup.key)
        return await player.decide(view, luck, self._callers[deal](0, step, 0))


class FieldReading(Reading[Sequences]):
    """A player's policy under one order of the labels, wherever its field can lead it."""

    def __init__(self, questions: Questions, order: int, answers: Answers, call_source: CallSource) -> None:
        super().__init__(questions.matchup, order, questions.sequences, call_source)
        self._questions, self._answers = questions, answers

    @property
    def least(self) -> Array:
        """A model that plays by its scores draws from those of the legal moves, so nothing of its play is unseen.

        That isn't taken for its play if they had under a tenth of its probability.
        """
        player = self._questions.player
        plays_by_scores = self.is_scored and isinstance(player, ModelPlayer) and player.settings.decide == "score"
        if plays_by_scores and np.mean(self.legal_mass) >= _LEAST_LEGAL:
            return np.asarray(self.policy * (self.tree.totals(super().least) > 0))
        return super().least

    async def _ask_model(self, player: Player, index: int, deal: int) -> Decision | NoMove:
        view = self._view(self.tree.situations[index])
        if deal == self.order:
            return await self._answers.score(player, view, self._questions.score_steps[self.order][index])
        return await self._answers.sample(player, view, self._questions.sample_step(self.order, index))

    def _earlier_decisions(self, situation: InformationSet) -> list[tuple[InformationSet, object]]:
        return []  # A script that keeps notes has been refused.


def readings_of(questions: Questions, call_source: CallSource) -> tuple[list[FieldReading], Answers]:
    answers = Answers(questions, call_source)
    return [FieldReading(questions, order, answers, call_source) for order in range(questions.orders)], answers


def _options(view: View) -> list[Any]:
    assert view.asked is not None
    return list(view.asked.options or ())
