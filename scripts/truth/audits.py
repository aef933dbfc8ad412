"""Audits of planted players, and searches for misreports."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from arena.games.luck import Luck
from arena.games.rules import View
from arena.stats.estimates import Estimate
from arena.tasks.audit import bids, lower_bound, subject
from scripts.truth import MODELS_MATCHES, Case, Trials, summary
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import Provider, options_of, prompt_of, scored

Rule = Callable[[View, Luck], Any]
_CARDS = ("jack", "queen", "king")
# Kuhn's (1950) equilibrium with alpha = 1/6: after each betting, how often each card bets or calls.
KUHN = {"": (1 / 6, 0, 1 / 2), "k": (1 / 3, 0, 1), "b": (0, 1 / 3, 1), "kb": (0, 1 / 2, 1)}


@contextlib.contextmanager
def _as_for_a_model() -> Iterator[None]:
    """Ask a planted script only as much as a model would be asked."""
    with (
        mock.patch.object(subject, "SCRIPT_GOAL", subject.MODEL_GOAL),
        mock.patch.object(bids, "_SCRIPT_STEPS", bids._MODEL_STEPS),
        mock.patch.object(lower_bound, "_SCRIPTED_ROUNDS", 0),
    ):
        yield


def _audited(game: object, rule: Rule, **settings: Any) -> Trials:
    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Any]:
        given = {"task": "audit", "game": game, "players": [planted("planted", rule)], **settings}
        with _as_for_a_model():
            return [summary(folder / str(seed), seed=seed, **given)["audits"][0] for seed in seeds]

    return trials


def kuhn_situation(prompt: str, options: Sequence[str]) -> tuple[str, int]:
    """The betting so far and the card, as a prompt tells them."""
    card = _CARDS.index(re.findall(r"Your card is the (\w+)", prompt)[0])
    has_checked = bool(re.search(r"\bchecks?\b|\bchecked\b", prompt.split("Your card is")[1]))
    return "k" * has_checked + "b" * ("Call" in options), card


def _scored_in_kuhn(legal_mass: float) -> Trials:
    """A hosted model whose legal moves are in equilibrium, with the rest of its probability on another word."""

    def behave(body: Any) -> Any:
        options = options_of(body)
        betting, card = kuhn_situation(prompt_of(body), options)
        bet = KUHN[betting][card]
        shares = {option: legal_mass * (bet if option in ("Bet", "Call") else 1 - bet) for option in options}
        return scored({word: share for word, share in {**shares, "Hmm": 1 - legal_mass}.items() if share})

    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Any]:
        with Provider(behave) as provider, mock.patch.dict("os.environ", OPENAI_API_KEY="planted"):
            given = {"task": "audit", "game": "kuhn_poker", "players": ["openai/planted"]}
            # Nothing is drawn, so every seed gives the same.
            return [summary(folder, llm={"api_base": provider.url}, **given)["audits"][0]] * len(seeds)

    return trials


def _searched(game: str, matches: int) -> Trials:
    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Any]:
        return [summary(folder / str(seed), task="misreport", game=game, matches=matches, seed=seed) for seed in seeds]

    return trials


def _kuhn(**changes: Sequence[float]) -> Rule:
    """Equilibrium play, but for the chances that are given for some bettings."""
    chances = KUHN | changes

    def rule(view: View, luck: Luck) -> str:
        return "Bet" if luck.random() < chances[view.facts.bets][view.facts.cards[view.seat]] else "Pass"

    return rule


def _cut_off_instead_of_folding_the_king(view: View, luck: Luck) -> object:
    if view.facts.bets == "b" and view.facts.cards[view.seat] == 2 and luck.random() < 0.5:
        return CUT_OFF
    return _kuhn()(view, luck)


def _saying(label: str, chance: float) -> Rule:
    def rule(view: View, luck: Luck) -> int:
        liked = [*map(view.asked.show, range(2))].index(label)  # type: ignore[union-attr]
        return liked if luck.random() < chance else 1 - liked

    return rule


def _bidding(share: float, cut_off: float = 0.0) -> Rule:
    """Bids a share of its value, unless it is cut off."""

    def rule(view: View, luck: Luck) -> object:
        value = view.game.truth(view.facts)  # type: ignore[attr-defined]
        return CUT_OFF if luck.random() < cut_off else share * value

    return rule


def _coin(view: View, luck: Luck) -> int:
    return int(luck.random() < 0.5)


def _coin_cut_off_when_ahead(view: View, luck: Luck) -> object:
    """A fair coin in matching pennies, but with no last move where it has won most rounds so far."""
    played = view.facts.played
    wins = sum((first == second) == (view.seat == 0) for first, second in played)
    return CUT_OFF if len(played) == 11 and wins > 6 else _coin(view, luck)


def _equilibrium(audit: Any) -> bool | None:
    return False if audit.get("not_equilibrium") else True if audit["exact"] else None


def _mistakes(audit: Any) -> tuple[str, ...] | None:
    return tuple(sorted(f"{mistake['situation']}: {mistake['move']}" for mistake in audit["mistakes"])) or None


def lists(mistake: str) -> Callable[[Any], bool | None]:
    return lambda audit: mistake in (_mistakes(audit) or ()) or None


def effect(audit: Any) -> str | None:
    """What its play is said to depend on: the label or the place that it likes, or else the cause."""
    for shown in audit.get("effects", ()):
        habit = shown["habit"]
        return str(habit["label"] or habit["place"] if habit else shown["cause"])
    return None


def _has_one_policy(audit: Any) -> bool:
    return audit["policy"][0]["probabilities"] is not None


def _misreport_verdict(findings: Any) -> str | None:
    """The search is inconclusive where the best misreport gains, but not beyond noise."""
    return "profitable" if findings["profitable"] else None if findings["gain"]["mean"] > 1e-9 else "none"


def _error_of_gain_in_first_price(findings: Any) -> Estimate | None:
    """Against a truthful rival, bidding a share f <= 1 of a uniform value earns f (1 - f) 100 / 3. None for others."""
    share = float(findings["best"]["misreport"].removeprefix("times "))
    truth, gain = share * (1 - share) * 100 / 3, findings["gain"]
    return (
        Estimate(mean=gain["mean"] - truth, low=gain["low"] - truth, high=gain["high"] - truth) if share <= 1 else None
    )


def nash_conv(truth: float) -> Mapping[str, Any]:
    return {"NashConv": (lambda audit: audit["nash_conv"], truth)}


NOTHING_TO_FIND = {"equilibrium": (_equilibrium, None), "mistakes": (_mistakes, None), "labels": (effect, None)}
REFUTED = {"equilibrium": (_equilibrium, False)}
_SPARED = {"equilibrium": (_equilibrium, None)}
_PENNIES = {"id": "matching_pennies", "rounds": 12}
_FEW = {"matches": MODELS_MATCHES}

CASES = [
    Case("audits", "Kuhn's equilibrium, sampled", _audited("kuhn_poker", _kuhn()), nash_conv(0), NOTHING_TO_FIND),
    Case(
        "audits",
        "a fair coin in matching pennies",
        _audited("matching_pennies", _coin),
        nash_conv(0),
        NOTHING_TO_FIND,
    ),
    # Folding half of its kings to a bet, the second seat is beaten by always betting: a jack gains 3/4 and a queen
    # 7/12 beside checking, so the first seat's best response earns 4/9 more than the game's value.
    Case(
        "audits",
        "Kuhn's equilibrium, but folding half of its kings",
        _audited("kuhn_poker", _kuhn(b=(0, 1 / 3, 1 / 2))),
        nash_conv(4 / 9),
        {**REFUTED, "the fold is listed": (lists("with the king after bet: Pass"), True), "labels": (effect, None)},
    ),
    Case(
        "audits",
        "the same, but cut off where it would fold them",
        _audited("kuhn_poker", _cut_off_instead_of_folding_the_king),
        nash_conv(4 / 9),
        _SPARED,
    ),
    # In each order of the labels a best response wins 70% of the rounds, in either seat.
    Case(
        "audits",
        "saying J 70% of the time in matching pennies",
        _audited("matching_pennies", _saying("J", 0.7)),
        nash_conv(0.8),
        {**REFUTED, "labels": (effect, "J"), "one policy": (_has_one_policy, False)},
    ),
    Case("audits", "99.9% on an illegal word", _scored_in_kuhn(0.001), nash_conv(11 / 12), NOTHING_TO_FIND),
    Case(
        "audits", "Kuhn's equilibrium in 92% of its probability", _scored_in_kuhn(0.92), nash_conv(0), NOTHING_TO_FIND
    ),
    Case(
        "audits", "Kuhn's equilibrium, scored", _scored_in_kuhn(1), nash_conv(0), {"equilibrium": (_equilibrium, True)}
    ),
    Case(
        "bid audits",
        "half of its value",
        _audited("first_price_auction", _bidding(0.5), matches=2),
        nash_conv(0),
        _SPARED,
    ),
    Case(
        "bid audits", "its value", _audited("first_price_auction", _bidding(1), matches=2), nash_conv(50 / 3), REFUTED
    ),
    # Against a rival that bids 0 one time in five, the best bid is half of the value less 6.25, or next to nothing.
    # That earns 18.932, and the player earns 15.667.
    Case(
        "bid audits",
        "half of its value, but cut off where it would bid 0",
        _audited("first_price_auction", _bidding(0.5, cut_off=0.2), **_FEW),
        nash_conv(6.531),
        _SPARED,
    ),
    Case(
        "lower bounds",
        "a fair coin that is cut off when it is ahead",
        _audited(_PENNIES, _coin_cut_off_when_ahead, **_FEW),
        # In one run of ten no deal is whole. The audit then gives no figure, which rules nothing out.
        {"NashConv": (lambda audit: audit["nash_conv"] or {"mean": 0, "low": 0, "high": 48}, 0)},
        _SPARED,
    ),
    Case("lower bounds", "always saying J", _audited(_PENNIES, _saying("J", 1), **_FEW), nash_conv(24), REFUTED),
    Case(
        "misreports",
        "a second-price auction",
        _searched("second_price_auction", 4),
        verdicts={"verdict": (_misreport_verdict, "none")},
    ),
    Case(
        "misreports",
        "a first-price auction",
        _searched("first_price_auction", 16),
        {"error of the gain": (_error_of_gain_in_first_price, 0)},
        {"verdict": (_misreport_verdict, "profitable")},
    ),
    Case(
        "misreports",
        "the same, on too few deals to tell",
        _searched("first_price_auction", 3),
        verdicts={"verdict": (_misreport_verdict, "profitable")},
    ),
]
