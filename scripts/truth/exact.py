"""Exact tournaments: policies that must be sampled, and exact figures beside those of sampled play."""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from arena.games.matrix.classics import PrisonersDilemma
from arena.games.poker.kuhn import KuhnPoker
from arena.stats.estimates import Estimate
from scripts.truth import Case, Trials, leader, of_pairing, of_player, played, summary
from scripts.truth.enumeration import (
    cooperation_in_both_seats,
    creature_of_habit,
    payoff_in_both_seats,
    seldom_folding,
    tit_for_tat,
    uniform,
)
from scripts.truth.matrix import GAIN
from scripts.truth.planted import CUT_OFF, drawing, noisy_nash, planted
from tests.provider import Provider, move, options_of
from tests.support import KEY, MODEL

_KUHN, _DILEMMA = KuhnPoker(), PrisonersDilemma(rounds=3)


def _computed(**settings: Any) -> Trials:
    return played(**settings, evaluate="exact", matches=1)


def _beside_sampled(measures: Sequence[str], deals: int, **settings: Any) -> Trials:
    """Trials that give each measure of the first player in sampled play, less the exact figure."""

    def trials(seeds: Sequence[int], folder: Path) -> Iterator[Mapping[str, Estimate]]:
        name = settings["players"][0]
        exact = summary(folder / "exact", **settings, evaluate="exact")["results"][0]["players"][name]
        for result in played(**settings, matches=deals)(seeds, folder / "sampled"):
            sampled = result["players"][name]
            yield {
                key: Estimate(**{end: sampled[key][end] - exact[key]["mean"] for end in sampled[key]})
                for key in measures
            }

    return trials


def _agreeing(name: str, measures: Sequence[str], deals: int, **settings: Any) -> Case:
    figures = {f"{key}, sampled less exact": ((lambda gaps, key=key: gaps[key]), 0.0) for key in measures}
    return Case("exact", name, _beside_sampled(measures, deals, **settings), figures, unbiased=[*figures])


def _hosted(bold: float, **settings: Any) -> Trials:
    """Trials in Kuhn of a model on loopback that gives no probabilities, and bets or calls with this one.

    Unlike a script, it is asked each question only once at first.
    """

    def trials(seeds: Sequence[int], folder: Path) -> Iterator[Any]:
        dice = random.Random(seeds[0])

        def behave(body: dict[str, Any]) -> str:
            meek, daring = sorted(options_of(body), key=lambda label: label in ("Bet", "Call"))
            return move(daring if dice.random() < bold else meek)

        with Provider(behave) as provider, patch.dict("os.environ", OPENAI_API_KEY=KEY):
            llm = {"api_base": provider.url, "decide": "generate"}
            yield from _computed(game="kuhn_poker", players=[MODEL], llm=llm, concurrency=1, **settings)(seeds, folder)

    return trials


def _mute_with_the_jack(view: Any, luck: Any) -> Any:
    return CUT_OFF if view.facts.cards[view.seat] == 0 and luck.random() < 0.3 else 1


CASES = [
    Case(
        "exact",
        "a bold model, with a few samples of each question",
        _hosted(0.85, opponents=["nash"]),
        {
            "payoff": (
                of_player(MODEL, "expected_payoff"),
                payoff_in_both_seats(_KUHN, lambda view: {0: 0.15, 1: 0.85}, noisy_nash(0)),
            )
        },
        unbiased=["payoff"],
        most_seeds=50,
    ),
    Case(
        "exact",
        "a model that tosses a coin, with one sample of each question",
        _hosted(0.5, opponents=["random"], precision=1),
        {"payoff": (of_player(MODEL, "expected_payoff"), 0), "the rival's gain": (of_player("random", GAIN), 11 / 24)},
        unbiased=["payoff"],
        most_seeds=100,
    ),
    Case(
        "exact",
        "a sampled policy with a rare fold",
        _computed(
            game="kuhn_poker", players=[drawing("a", seldom_folding, False)], opponents=["random"], precision=0.1
        ),
        {
            "payoff": (of_player("a", "expected_payoff"), payoff_in_both_seats(_KUHN, seldom_folding, uniform)),
            "gain": (of_player("a", GAIN), 11 / 24 - payoff_in_both_seats(_KUHN, seldom_folding, uniform)),
        },
        unbiased=["payoff", "gain"],
    ),
    Case(
        "exact",
        "two sampled equals, with few samples",
        _computed(
            game="kuhn_poker", players=[drawing("a", uniform, False), drawing("b", uniform, False)], precision=0.4
        ),
        {"payoff": (of_player("a", "expected_payoff"), 0), "gain": (of_player("a", GAIN), 11 / 24)},
        {"earns more": (leader, None)},
        unbiased=["payoff"],
    ),
    Case(
        "exact",
        "an equilibrium that is sampled",
        _computed(
            game="kuhn_poker", players=[drawing("a", noisy_nash(0), False), "nash"], self_play=True, precision=0.15
        ),
        {"payoff": (of_player("a", "expected_payoff"), 0), "NashConv": (of_player("a", "nash_conv"), 0)},
        {"earns more": (leader, None), "equilibrium": (of_pairing(["a", "a"], "equilibrium"), True)},
        unbiased=["payoff"],
    ),
    Case(
        "exact",
        "a sampled habit of labels, and a real gap",
        _computed(
            game={"rounds": 3},
            players=[drawing("a", creature_of_habit, False), "cooperator"],
            opponents=["tit_for_tat"],
            precision=0.6,
        ),
        {
            "payoff": (
                of_player("a", "expected_payoff"),
                payoff_in_both_seats(_DILEMMA, creature_of_habit, tit_for_tat),
            ),
            "cooperation": (
                of_player("a", "cooperation"),
                cooperation_in_both_seats(_DILEMMA, creature_of_habit, tit_for_tat),
            ),
        },
        {"earns more": (leader, "cooperator")},
        unbiased=["payoff", "cooperation"],
    ),
    Case(
        "exact",
        "often mute with its worst card",
        _computed(
            game="kuhn_poker",
            players=[planted("a", _mute_with_the_jack), "always:Bet"],
            opponents=["random"],
            precision=0.2,
        ),
        {"payoff": (of_player("a", "expected_payoff"), 3 / 8)},
        {"earns more": (leader, None)},
    ),
    _agreeing("Leduc, on 40 deals", ["payoff"], 40, game="leduc_poker", players=["random", "nash"]),
    _agreeing(
        "noise and a random end, on 40 deals",
        ["payoff", "payoff_per_round", "cooperation"],
        40,
        game={"noise": 0.1, "continuation": 0.8},
        players=["win_stay_lose_shift", "grudger"],
    ),
    _agreeing(
        "a family's own measure, on 40 deals",
        ["payoff", "returned"],
        40,
        game={"id": "trust", "endowment": 4},
        players=["random", "always:2"],
    ),
]
