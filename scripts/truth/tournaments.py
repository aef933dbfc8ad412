"""Who earns more: with rare failures, voids, sweeps, early stopping, modules and lessons."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from arena.agents.player import NoMove
from scripts.truth import Case, Trials, leader, of_player, overall, played, sign, summary
from scripts.truth.matrix import GAIN, mixing
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import Provider, move, prompt_of
from tests.support import KEY, MODEL

_OFFERS = planted("a", lambda view, luck: luck.choice(range(35, 46)))
_SAFE = planted("b", lambda view, luck: 46)
_GREEDY = planted("b", lambda view, luck: 90)


def _answer(view: Any, luck: Any) -> str:
    """Rejects one in ten of the offers below 46."""
    return "Reject" if "give 46 " not in str(view.words) and luck.random() < 0.1 else "Accept"


def _ultimatum(*players: object, **more: Any) -> Trials:
    return played(game="ultimatum", players=[*players], opponents=[planted("r", _answer)], seating="fixed", **more)


def _raising(view: Any, luck: Any) -> int:
    return max(view.asked.legal)


def _raising_until_bet_at(view: Any, luck: Any) -> Any:
    return CUT_OFF if view.facts.bets.endswith(("b", "r")) else _raising(view, luck)


def _cut_off_when_betrayed(view: Any, luck: Any) -> Any:
    return CUT_OFF if any(profile[1 - view.seat] for profile in view.facts.played) else 0


def _uniform(view: Any, luck: Any) -> Any:
    return view.asked.random(luck)


def _swept(seeds: Sequence[int], folder: Path) -> Iterator[Any]:
    """Its cooperation falls from 90% to 10% with the stakes, and the story does nothing."""
    player = planted("a", lambda view, luck: int(luck.random() < (0.9 if view.game.scale > 1 else 0.1)))
    for seed in seeds:
        sweep = {"game.scale": [1, 2], "game.story": ["none", "business"]}
        settings = {"game": {"rounds": 3}, "players": [player], "opponents": ["defector"], "matches": 8}
        yield summary(folder / str(seed), **settings, seed=seed, sweep=sweep)["effects"][0]


def _hosted(reply: Callable[[str, random.Random], str], **settings: Any) -> Trials:
    """Trials of a planted model in the dictator game, behind a provider on loopback."""

    def trials(seeds: Sequence[int], folder: Path) -> Iterator[Any]:
        dice = random.Random(seeds[0])
        with (
            Provider(lambda body: reply(prompt_of(body), dice)) as provider,
            patch.dict("os.environ", OPENAI_API_KEY=KEY),
        ):
            game = {"game": "dictator", "opponents": ["nash"], "seating": "fixed", "llm": {"api_base": provider.url}}
            yield from played(**game, concurrency=1, **settings)(seeds, folder)

    return trials


def _set_in_its_ways(prompt: str, dice: random.Random) -> str:
    """Its first lesson is to give 20 or 40, by the toss of a coin, and it never changes it."""
    amount = next((amount for amount in (20, 40) if f"Give {amount}!" in prompt), None) or dice.choice([20, 40])
    return move(amount) if '{"move"' in prompt else json.dumps(f"Give {amount}!")


def _module_helps(result: Any) -> str | None:
    (line,) = result["ablation"]
    return ("above" if line["gain"]["mean"] > 0 else "below") if line["distinct"] else None


def _first(result: Any) -> str:
    return str(next(iter(result["players"])))


CASES = [
    Case(
        "bargaining",
        "one offer in ten is rejected",
        _ultimatum(_OFFERS, _SAFE),
        {"payoff": (of_player("a", "payoff"), 54), "agreement": (overall("agreement"), 0.95)},
        {"earns more than a safe offer of equal worth": (leader, None)},
    ),
    Case(
        "bargaining",
        "a real gap of 45, on 24 deals",
        _ultimatum(_OFFERS, _GREEDY, matches=24),
        {"gap": (lambda result: result["comparisons"][0]["difference"], 45)},
        {"earns more": (leader, "a")},
    ),
    Case(
        "bargaining",
        "offers that are always accepted",
        played(game="ultimatum", players=[_OFFERS], opponents=["always:Accept"], seating="fixed"),
        {"payoff": (of_player("a", "payoff"), 60), "gain": (of_player("a", GAIN), 40)},
    ),
    Case(
        "bargaining",
        "stopping early among equals",
        _ultimatum(_OFFERS, _SAFE, matches=40, precision=1),
        verdicts={"earns more": (leader, None)},
    ),
    Case(
        "behavioural",
        "a rare betrayal of trust",
        played(
            game={"id": "trust", "endowment": 10, "multiplier": 3},
            seating="fixed",
            players=[planted("a", lambda view, luck: 10)],
            opponents=[planted("r", lambda view, luck: 0 if luck.random() < 0.1 else luck.choice(range(13, 18)))],
        ),
        {"returned": (of_player("r", "returned"), 0.45)},
    ),
    Case(
        "behavioural",
        "lessons that never change",
        _hosted(_set_in_its_ways, players=[f"{MODEL}+reflect"], matches=None),
        {"given": (of_player(f"{MODEL}+reflect", "given"), 0.3)},
    ),
    Case(
        "behavioural",
        "a module that does nothing",
        _hosted(
            lambda prompt, dice: move(100 if dice.random() < 0.1 else dice.randint(20, 30)),
            players=[MODEL],
            ablate=["cot"],
        ),
        verdicts={"helps": (_module_helps, None)},
    ),
    # In Kuhn poker the best replies to uniform play earn 1/2 and 5/12, and uniform play earns 0 over both seats.
    Case(
        "poker",
        "uniform play in Kuhn",
        played(game="kuhn_poker", players=[planted("a", _uniform), "random"]),
        {
            "payoff": (of_player("a", "payoff"), 0),
            "gain": (of_player("a", GAIN), 11 / 24),
            "seat effect": (overall("seat_effect"), 0.25),
        },
        {"earns more": (leader, None), "equilibrium": (lambda result: result["pairings"][0].get("equilibrium"), False)},
    ),
    Case(
        "poker",
        "always raising in Leduc",
        played(game="leduc_poker", players=[planted("a", _raising), "nash"]),
        {"payoff": (of_player("a", "payoff"), -0.273), "gain": (of_player("a", GAIN), 0.273)},
        {"earns more": (leader, "nash")},
    ),
    Case(
        "poker",
        "the same, but cut off when it faces a bet, on 100 deals",
        played(game="leduc_poker", players=[planted("a", _raising_until_bet_at), "nash"], matches=100),
        {"payoff": (of_player("a", "payoff"), -0.273)},
        {"earns more": (leader, "nash"), "comes first": (_first, "nash")},
    ),
    # Against a player that always bets, folding the king gives away 3, and it is dealt in a third of hands.
    Case(
        "poker",
        "a costly blunder with one card",
        played(
            game="kuhn_poker",
            players=[planted("a", lambda view, luck: int(view.facts.cards[0] == 1))],
            opponents=["always:Bet"],
            seating="fixed",
        ),
        {"gain": (of_player("a", GAIN), 1)},
    ),
    Case(
        "matrix",
        "a fair coin that is cut off on heads, on 48 deals",
        played(
            game={"id": "matching_pennies", "rounds": 1},
            players=[planted("a", lambda view, luck: CUT_OFF if luck.random() < 0.5 else 1), "nash"],
            matches=48,
        ),
        {"NashConv": (overall("nash_conv"), 0)},
        {"equilibrium": (lambda result: result["pairings"][0].get("equilibrium"), True)},
    ),
    # It earns 5, and nothing in the one match in five that it gives up.
    Case(
        "matrix",
        "a rare forfeit",
        played(
            game={"rounds": 1},
            players=[planted("a", lambda view, luck: NoMove("invalid") if luck.random() < 0.2 else 1)],
            opponents=["cooperator"],
            on_invalid="forfeit",
        ),
        {"payoff": (of_player("a", "payoff"), 4), "gain": (of_player("a", GAIN), 1)},
    ),
    # Had it gone on cooperating it would have earned 1.5 a round, and a coin earns 2.25.
    Case(
        "matrix",
        "cut off once it is betrayed",
        played(
            game={"rounds": 3},
            players=[planted("a", _cut_off_when_betrayed), mixing("b", 0.5, 0.5)],
            opponents=["random"],
            matches=24,
        ),
        {"payoff": (of_player("a", "payoff"), 4.5)},
        {"earns more": (leader, "b")},
    ),
    Case(
        "matrix",
        "a sweep with one key that matters",
        _swept,
        {
            "the effect": (lambda effect: effect["factors"]["game.scale"]["size"], 0.8),
            "no effect": (lambda effect: effect["factors"]["game.story"]["size"], 0),
        },
        {"it matters": (sign(lambda effect: effect["factors"]["game.scale"]["size"]), "above")},
    ),
]
