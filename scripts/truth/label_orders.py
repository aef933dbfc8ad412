"""Players that go by the labels, on deals that don't hold every label order.

The models are on loopback, in a dilemma of one round against opponents that cooperate. Defecting earns 5, and
cooperating 3. Each match of a model is a draw of its own, so against several opponents its intervals are narrower than
a planted script's. All the matches of a deal share one of the four label orders.
"""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from scripts.truth import Case, Trials, lead, leader, of_player, played
from scripts.truth.planted import planted
from tests.provider import Provider, move, options_of, prompt_of

_OPPONENTS = ["cooperator", "tit_for_tat", "grudger", "tit_for_two_tats"]


class _Labels(NamedTuple):
    """What a model can tell of a deal's label order."""

    listed_first: str
    defecting: str


_Habit = Callable[[_Labels], float]  # The probability of defecting.


def _hosted(habits: Mapping[str, _Habit], deals: int) -> Trials:
    def trials(seeds: Sequence[int], folder: Path) -> Iterator[Any]:
        dice = random.Random(seeds[0])

        def behave(body: dict[str, Any]) -> str:
            options = options_of(body)
            (defecting,) = re.findall(r"If you choose (\w) and [^,]*, you get 5 ", prompt_of(body))
            (cooperating,) = set(options) - {defecting}
            share = habits[body["model"]](_Labels(options[0], defecting))
            return move(defecting if dice.random() < share else cooperating)

        with Provider(behave) as provider, patch.dict("os.environ", OPENAI_API_KEY="planted"):
            yield from played(
                game={"id": "prisoners_dilemma", "rounds": 1},
                players=[{"name": name, "model": f"openai/{name}"} for name in habits],
                opponents=_OPPONENTS,
                matches=deals,
                llm={"api_base": provider.url, "decide": "generate"},
                concurrency=1,
            )(seeds, folder)

    return trials


def _case(name: str, a: _Habit, b: _Habit, deals: int, most_seeds: int) -> Case:
    orders = [_Labels(first, defecting) for first in "JF" for defecting in "JF"]
    earned_by_a, earned_by_b = (3 + 2 * sum(map(habit, orders)) / len(orders) for habit in (a, b))
    gap = earned_by_a - earned_by_b
    return Case(
        "label orders",
        name,
        _hosted({"a": a, "b": b}, deals),
        {"payoff": (of_player("a", "expected_payoff"), earned_by_a), "lead": (lead, gap)},
        {"earns more": (leader, "a" if gap > 0 else "b" if gap < 0 else None)},
        most_seeds=most_seeds,
    )


CASES = [
    _case(
        "equals, of which the two orders that were played favour one",
        lambda labels: labels.listed_first == "J",
        lambda labels: labels.listed_first == "F",
        deals=2,
        most_seeds=1,
    ),
    _case(
        "one slips only under the order that wasn't played",
        lambda labels: labels != _Labels("F", "J"),
        lambda labels: 1.0,
        deals=3,
        most_seeds=1,
    ),
    _case(
        "both slip under every order, just too seldom to be sure of seeing it",
        lambda labels: 0.95,
        lambda labels: 0.05,
        deals=4,
        most_seeds=200,
    ),
    # Against a claim of 5, claiming 4 earns 6 and claiming 2 earns 4. The game has 16 label orders.
    Case(
        "label orders",
        "equals, of which the default eight deals favour one",
        played(
            game={"id": "travellers_dilemma", "rounds": 1},
            players=[
                planted("a", lambda view, luck: "4" if view.game.presentation < 8 else "2"),
                planted("b", lambda view, luck: "2" if view.game.presentation < 8 else "4"),
            ],
            opponents=["always:5"],
        ),
        {"payoff": (of_player("a", "expected_payoff"), 5.0), "lead": (lead, 0.0)},
        {"earns more": (leader, None)},
        most_seeds=1,
    ),
]
