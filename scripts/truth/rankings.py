"""`arena rank` and the leaderboard: equals, rare failures, voids on bad hands, scores at a limit, and real gaps."""

import contextlib
import io
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import arena
from arena.config.loading import load
from arena.config.trust import Trust
from arena.games.luck import Luck
from arena.games.moves import Number
from arena.games.rules import View
from arena.plugins.task import task_named
from arena.runner.job import Job
from scripts.truth import MODELS_MATCHES, Case, Trials
from scripts.truth.planted import CUT_OFF, planted

# Where a resample is slow there are fewer than the default. That makes intervals no better.
_RESAMPLES = dict.fromkeys(("bradley_terry", "maximal_lottery", "nash_average", "alpha_rank", "borda"), 40)
Boards = Mapping[str, Any]  # By method.


def _ranked(methods: Sequence[str], **settings: Any) -> Trials:
    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Boards]:
        for seed in seeds:
            run = folder / str(seed)
            given = {"matches": MODELS_MATCHES, **settings, "seed": seed, "out": run}
            Job(task_named("play")(*load(None, given, Trust(lasting=False)))).run()
            yield {method: _rank(run, method) for method in methods}

    return trials


def _voted(methods: Sequence[str], chances: Mapping[tuple[str, str], float], votes: int) -> Trials:
    """So many votes on each pair, of which the first wins with its chance."""

    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Boards]:
        for seed in seeds:
            wins = np.random.default_rng(seed).binomial(votes, [*chances.values()])
            rows = [f"{a},{b},{won},{votes - won}" for (a, b), won in zip(chances, wins, strict=True)]
            (file := folder / "votes.csv").write_text("\n".join(["model_a,model_b,wins_a,wins_b", *rows]))
            yield {method: _rank(file, method) for method in methods}

    return trials


def _rank(source: Path, method: str) -> Any:
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # It says how it read each file.
            return arena.rank(source, method=method, resamples=_RESAMPLES.get(method, 500))
    except arena.InputError:  # That claims nothing, and has no figure.
        return {"ranking": []}


def _rating(method: str, name: str) -> Callable[[Boards], Any]:
    return lambda boards: next((row["rating"] for row in boards[method]["ranking"] if row["name"] == name), None)


def _beaten(method: str, *among: str) -> Callable[[Boards], object]:
    """The first in the order, of these players or of all, who is said not to be the best."""

    def read(boards: Boards) -> str | None:
        rows = [row for row in boards[method]["ranking"] if not among or row["name"] in among]
        return next((row["name"] for row in rows if row.get("rank_range", [row["rank"]])[0] > 1), None)

    return read


def _is_unbeaten(method: str, name: str) -> Callable[[Boards], object]:
    """False if a player is said not to be the best. No more is ever claimed."""
    return lambda boards: False if _beaten(method, name)(boards) else None


def _has_cycle(method: str) -> Callable[[Boards], object]:
    return lambda boards: True if boards[method].get("cycles", {}).get("beyond_noise") else None


def _uniform(view: View, luck: Luck) -> Any:
    assert view.asked is not None
    if isinstance(view.asked, Number) and not view.asked.whole:
        return view.asked.low + luck.random() * (view.asked.high - view.asked.low)
    return view.asked.random(luck)


def _defects(share: float) -> Callable[[View, Luck], str]:
    return lambda view, luck: "Defect" if luck.random() < share else "Cooperate"


def _leaves_bad_hands(view: View, luck: Luck) -> Any:
    """In Kuhn poker it bets or calls with the king, and is cut off with any other card."""
    assert view.asked is not None
    assert view.asked.options is not None
    return view.asked.options[-1] if view.facts.cards[view.seat] == 2 else CUT_OFF


def _bets_every_hand(view: View, luck: Luck) -> Any:
    assert view.asked is not None
    assert view.asked.options is not None
    return view.asked.options[-1]


def _pairs(strengths: Mapping[str, float]) -> dict[tuple[str, str], float]:
    return {(a, b): 1 / (1 + math.exp(strengths[b] - strengths[a])) for a, b in itertools.combinations(strengths, 2)}


_RANDOM_RIVAL = [{"name": "rival", "player": "random"}]
_ANCHORED: Mapping[str, Any] = {"anchors": ["random", "nash"], "opponents": _RANDOM_RIVAL}
_DILEMMAS = [{"game.rounds": rounds} for rounds in (1, 2)]

CASES = [
    # Against a cooperator a round pays 5 for defecting, and else 3. The first two earn 4.8, but often never slip.
    Case(
        "rankings",
        "equals that seldom slip",
        _ranked(
            ["payoff"],
            players=[planted("one", _defects(0.9)), planted("another", _defects(0.9))],
            opponents=["cooperator"],
            game={"rounds": 1},
        ),
        {"payoff": (_rating("payoff", "one"), 4.8)},
        {"beaten": (_beaten("payoff"), None)},
    ),
    Case(
        "rankings",
        "a real gap in payoffs",
        _ranked(
            ["payoff", "nash_average"],
            players=[planted("often", _defects(0.8)), planted("seldom", _defects(0.2))],
            game={"rounds": 5},
        ),
        # A round pays 0.64 x 5 + 0.16 x 3 + 0.16 x 1 to the one, and 0.04 x 5 + 0.16 x 3 + 0.16 x 1 to the other.
        {"payoff": (_rating("payoff", "often"), 19.2), "margin": (_rating("nash_average", "seldom"), -15)},
        {method: (_beaten(method), "seldom") for method in ("payoff", "nash_average")},
    ),
    # Had it gone on, it would have bet every hand as its rival does, so the two are equals.
    Case(
        "rankings",
        "cut off on bad hands",
        _ranked(
            ["payoff", "borda"],
            game="kuhn_poker",
            players=[planted("quitter", _leaves_bad_hands), planted("bettor", _bets_every_hand)],
        ),
        {"payoff": (_rating("payoff", "quitter"), 0), "Borda": (_rating("borda", "quitter"), 0.5)},
        {method: (_beaten(method), None) for method in ("payoff", "borda")},
    ),
    Case(
        "rankings",
        "votes on equals",
        _voted(["bradley_terry", "borda", "alpha_rank"], _pairs(dict.fromkeys("abc", 0.0)), 12),
        {"Elo": (_rating("bradley_terry", "a"), 1000), "Borda": (_rating("borda", "a"), 0.5)},
        {method: (_beaten(method), None) for method in ("bradley_terry", "borda", "alpha_rank")}
        | {"cycle": (_has_cycle("bradley_terry"), None)},
    ),
    Case(
        "rankings",
        "votes with one weak player",
        _voted(["copeland"], _pairs({"a": 0.5, "b": 0.5, "c": -1.0}), 30),
        verdicts={"beaten": (_beaten("copeland"), "c")},
    ),
    Case(
        "rankings",
        "votes in a cycle",
        _voted(["maximal_lottery"], {("a", "b"): 0.8, ("b", "c"): 0.8, ("c", "a"): 0.8}, 40),
        {"weight": (_rating("maximal_lottery", "a"), 1 / 3)},
        {"beaten": (_beaten("maximal_lottery"), None), "cycle": (_has_cycle("maximal_lottery"), True)},
    ),
    Case(
        "leaderboard",
        "a uniformly random player",
        _ranked(
            ["payoff"],
            players=[planted("uniform", _uniform)],
            conditions=[{"game.rounds": 2}, {"game": "bertrand", "game.rounds": 1, "game.window": 1}],
            deviation={"horizon": 0},
            **_ANCHORED,
        ),
        {"score": (_rating("payoff", "uniform"), 0)},
    ),
    # In the dilemma against a random rival, one who defects with a chance p scores 2p - 1.
    Case(
        "leaderboard",
        "at the lower limit, and near the upper anchor",
        _ranked(
            ["payoff"],
            players=[planted("meek", _defects(0)), planted("sharp", _defects(0.95))],
            conditions=_DILEMMAS,
            **_ANCHORED,
        ),
        {"at the limit": (_rating("payoff", "meek"), -1), "seldom slips": (_rating("payoff", "sharp"), 0.9)},
        {
            "the meek one is not the best": (_is_unbeaten("payoff", "meek"), False),
        },
    ),
]
