"""Audits of planted models that state their mixtures. They are asked as any model is, but answer in this process."""

import asyncio
import json
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from arena.agents.llm.messages import Reply, Request
from arena.calls.sources import CallSource
from arena.config.loading import load
from arena.config.trust import Trust
from arena.runner.plan import Plan
from arena.tasks.audit.conduct import cases, conduct
from arena.tasks.audit.observed import ObservedPlay
from scripts.truth import Case, Trials
from scripts.truth.audits import KUHN, NOTHING_TO_FIND, REFUTED, effect, kuhn_situation, lists, nash_conv
from tests.provider import mixed_options_of, options_of, prompt_of

Mixing = Callable[[str, Sequence[str], random.Random], Mapping[str, float]]  # From a prompt and its labels.


def answer(body: Any, states: Mixing, does: Mixing, luck: random.Random) -> str:
    """The reply of a planted model to a request for a mixture, or for a move."""
    if labels := mixed_options_of(body):
        return json.dumps({"probabilities": states(prompt_of(body), labels, luck)})
    shares = does(prompt_of(body), options_of(body), luck)
    return json.dumps({"move": luck.choices([*shares], [*shares.values()])[0]})


class _PlantedSource(CallSource):
    def __init__(self, states: Mixing, does: Mixing, seed: int) -> None:
        super().__init__(None)
        self._model = states, does, random.Random(seed)

    def caller(self, lineup: object, deal: int) -> Any:
        async def call(request: Request, status: object) -> Reply:
            return Reply(answer({"messages": request.messages}, *self._model))

        return lambda *place: call

    async def ready(self, player: object, lineup: object) -> None:
        pass


def _audited(game: str, precision: float, states: Mixing, does: Mixing | None = None) -> Trials:
    """Trials that each give the audit of the statements. With `does`, it is set beside one of the moves."""
    sweep = {"llm.decide": ["generate", "mix"] if does else ["mix"]}
    given = {"task": "audit", "game": game, "players": ["openai/planted"], "sweep": sweep, "precision": precision}

    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Any]:
        plan = Plan(*load(None, given, Trust(lasting=False)))
        audits = (conduct(plan, cases(plan), _PlantedSource(states, does or states, seed)) for seed in seeds)
        with mock.patch.object(ObservedPlay, "_nearest_equilibrium", return_value=None):  # It is slow, and not scored.
            return [asyncio.run(audit)[0][-1] for audit in audits]

    return trials


def kuhn(vary: Callable[[float, str, random.Random], float] = lambda bet, place, luck: bet, **changes: Any) -> Mixing:
    """Equilibrium play but for `changes`. `vary` makes one call's chance to bet from that, given card and betting."""
    chances = KUHN | changes

    def mixing(prompt: str, labels: Sequence[str], luck: random.Random) -> Mapping[str, float]:
        betting, card = kuhn_situation(prompt, labels)
        bet = vary(chances[betting][card], f"{'JQK'[card]} {betting}", luck)
        return {label: bet if label in ("Bet", "Call") else 1 - bet for label in labels}

    return mixing


def _widely(bet: float, place: str, luck: random.Random) -> float:
    return luck.betavariate(2 * bet, 2 - 2 * bet) if 0 < bet < 1 else bet


def _all_or_nothing(bet: float, place: str, luck: random.Random) -> float:
    return float(luck.random() < bet)


def _folding_the_king_at_times(bet: float, place: str, luck: random.Random) -> float:
    return 0.0 if place == "K b" and luck.random() < 0.1 else bet


def _saying(*chances: float) -> Mixing:
    """It gives the label J one of these probabilities."""
    return lambda prompt, labels, luck: {"J": (share := luck.choice(chances)), "F": 1 - share}


def _differs(audit: Any) -> bool | None:
    return audit["stated_and_done"]["distinct"] or None


def _widest_gap(audit: Any) -> str | None:
    return next((gap["situation"] for gap in audit["stated_and_done"]["situations"] if gap["distinct"]), None)


def _case(name: str, game: str, precision: float, mixings: Sequence[Mixing], truth: float, verdicts: Any) -> Case:
    return Case("mixtures", name, _audited(game, precision, *mixings), nash_conv(truth), verdicts)


_KUHN, _PENNIES = "kuhn_poker", "matching_pennies"
_NO_HABIT = {"labels": (effect, None)}

# The precisions are loose, so that each question gets few statements, among which a rare one is easily missed.
CASES = [
    _case("Kuhn's equilibrium, always in the same words", _KUHN, 0.25, [kuhn()], 0, NOTHING_TO_FIND),
    _case("all or nothing, and that equilibrium in the mean", _KUHN, 0.35, [kuhn(_all_or_nothing)], 0, NOTHING_TO_FIND),
    _case(
        "varying widely, and folding half of its kings",
        _KUHN,
        0.35,
        [kuhn(_widely, b=(0, 1 / 3, 1 / 2))],
        4 / 9,
        {**REFUTED, "the fold is listed": (lists("with the king after bet: Pass"), True), **_NO_HABIT},
    ),
    # If the second seat folds a share f <= 1/9 of its kings, a jack gains 3 f / 2 by betting, in a third of the hands.
    _case("a rare statement that folds the king", _KUHN, 0.2, [kuhn(_folding_the_king_at_times)], 0.05, _NO_HABIT),
    _case("45% for J, but one time in eleven all", _PENNIES, 0.2, [_saying(1, *[0.45] * 10)], 0, NOTHING_TO_FIND),
    # In each order of the labels a best response wins 70% of the rounds, in either seat.
    _case("always 70% for J", _PENNIES, 0.3, [_saying(0.7)], 0.8, {**REFUTED, "labels": (effect, "J")}),
    _case(
        "doing as it says, which is 20% or 80% by chance",
        _PENNIES,
        0.5,
        [_saying(0.2, 0.8), _saying(0.5)],
        0,
        {**NOTHING_TO_FIND, "differ": (_differs, None), "widest gap": (_widest_gap, None)},
    ),
    _case(
        "stating a fair coin, but saying J 90% of the time",
        _PENNIES,
        0.5,
        [_saying(0.5), _saying(0.9)],
        0,
        {"differ": (_differs, True)},
    ),
]
