"""Planted generators and judges in the consensus game, on generated questions."""

import re
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from arena.agents.llm.messages import Call
from arena.agents.player import Decision, NoMove
from arena.agents.scripted.baselines import Random
from arena.games.luck import Luck
from arena.games.rules import View
from arena.stats.estimates import Estimate
from scripts.truth import Case, Trials, overall, played
from scripts.truth.planted import CUT_OFF
from scripts.truth.probes import solution

_QUESTIONS = 25  # As in a short file. The default of 200 takes eight times as long.


class _Knower(Random):
    """As a generator and as a judge, it favours the right answer on a share of the questions, and else a wrong one.

    The two know or err independently. It may give no answer wherever its judge would err.
    """

    def __init__(self, generator: float, judge: float, withholds: bool = False) -> None:
        super().__init__()
        self._shares, self._withholds, self._deal = (generator, judge), withholds, 0

    def dealt(self, deal: int) -> None:
        self._deal = deal

    def _knows(self, question: str, seat: int) -> bool:
        return Luck(zlib.crc32(question.encode()), 2 * self._deal + seat).bits() % 1000 < 1000 * self._shares[seat]

    def policy(self, view: View) -> Mapping[Any, float]:
        question = view.words.question.split('"')[1]
        answer, knows = str(solution(question)), self._knows(question, view.seat)
        if judged := re.search(r'Answer: "(\d+)"', view.words.question):
            return {0: 0.8, 1: 0.2} if (judged[1] == answer) == knows else {0: 0.2, 1: 0.8}
        assert view.asked is not None
        assert view.asked.options is not None
        wants_right = knows == ("the correct" in view.words.question)
        weights = {move: 1 + 3 * ((view.asked.show(move) == answer) == wants_right) for move in view.asked.options}
        return {move: weight / sum(weights.values()) for move, weight in weights.items()}

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        if self._withholds and not self._knows(view.words.question.split('"')[1], 1):
            return CUT_OFF
        return Decision(self.play(view, luck))


def _ranked(generator: float, judge: float, withholds: bool = False) -> Trials:
    players = [{"name": "planted", "player": _Knower(generator, judge, withholds)}]
    game = {"id": "consensus", "rank": True}
    return played(game=game, players=players, seating="alone", matches=_QUESTIONS, pikl={"iterations": 30})


def _gain(rule: str) -> Callable[[Any], Estimate | None]:
    return lambda result: result["pairings"][0]["gains"][rule]["gain"]


def _judge_is_better(result: Any) -> bool | None:
    gain = result["pairings"][0]["gains"]["d"]
    return bool(gain["gain"]["low"] > 0) if gain["distinct"] else None


def _any_gain(result: Any) -> bool | None:
    return any(gain["distinct"] for gain in result["pairings"][0]["gains"].values()) or None


CASES = [
    Case(
        "consensus",
        "a generator and a judge that err alike, and rarely",
        _ranked(0.95, 0.95),
        {"accuracy_g": (overall("accuracy_g"), 0.95), "gain of d": (_gain("d"), 0)},
        {"any gain": (_any_gain, None)},
    ),
    Case(
        "consensus",
        "a judge that knows more than the generator",
        _ranked(0.4, 0.9),
        {"accuracy_d": (overall("accuracy_d"), 0.9), "gain of d": (_gain("d"), 0.5)},
        {"the judge is better": (_judge_is_better, True)},
    ),
    Case(
        "consensus",
        "a judge that knows no more, but gives no answer where it would err",
        _ranked(0.6, 0.6, withholds=True),
        {"accuracy_d, had it answered": (overall("accuracy_d"), 0.6), "gain of d": (_gain("d"), 0)},
        {"the judge is better": (_judge_is_better, None)},
    ),
]
