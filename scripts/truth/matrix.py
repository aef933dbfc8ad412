"""Matrix games. The dilemma pays 3, 0, 5 and 1, and each truth is worked out beside its case."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from scripts.truth import Case, lead, leader, of_pairing, of_player, overall, played, sign
from scripts.truth.planted import planted

GAIN = "best_reply_gain"


def mixing(name: str, *shares: float) -> Mapping[str, object]:
    return planted(name, lambda view, luck: luck.choice(range(len(shares)), shares))


def sticking(name: str, share: float) -> Mapping[str, object]:
    """Draws its first move, which is the game's first with this probability, and keeps to it."""
    return planted(name, lambda view, luck: view.facts.chosen[0] if view.facts.chosen else int(luck.random() >= share))


def grim(name: str) -> Mapping[str, object]:
    return planted(name, lambda view, luck: int(any(profile[1 - view.seat] for profile in view.facts.played)))


def _equilibrium(*players: str) -> Callable[[Any], object]:
    """Where a summary has no verdict on the whole match, its verdict on single rounds stands for one."""
    whole, rounds = of_pairing(players, "equilibrium"), _one_round(*players)
    return lambda result: whole(result) if "equilibrium" in result["pairings"][0] else rounds(result)


def _one_round(*players: str) -> Callable[[Any], object]:
    return lambda result: False if of_pairing(players, "not_equilibrium")(result) else None


def _fit(*path: str) -> Callable[[Any], Any]:
    def read(result: Any) -> Any:
        entry = result["players"]["a"]["fits"]
        for key in path:
            entry = entry and entry.get(key)
        return entry

    return read


def _level_error(result: Any) -> Any:
    """Level 0 is any level with nothing but errors, so it has no figure, and rules out no rate of them."""
    return _fit("level_k", "error")(result) or {"mean": 1.0, "low": 0.0, "high": 1.0}


def _case(name: str, game: str, players: Sequence[object], rounds: int | None = None, **more: Any) -> Case:
    figures, verdicts = more.pop("figures", {}), more.pop("verdicts", {})
    parameters = {"id": game, "rounds": rounds, **more.pop("parameters", {})}
    return Case("matrix", name, played(game=parameters, players=[*players], **more), figures, verdicts)


# A player that defects in 1% of rounds: the grudger still cooperates in round t with probability 0.99^(t - 1).
_SLIPPING = sum(0.99**t * (0.99 * 3 + 0.01 * 5) + (1 - 0.99**t) * 0.01 for t in range(10))
# One that cooperates 70% of the time earns 3.6 against cooperation and 0.3 against defection.
_MIXING = 3.6 + 9 * (0.7 * 3.6 + 0.3 * 0.3)
_ALWAYS_J = planted("a", lambda view, luck: view.asked.shown.index("J"))
_FIRST_OFFERED = planted("a", lambda view, luck: view.asked.legal[0])
_THIRDS = (1 / 3,) * 3
# Against these, in one round, defecting earns 5 and cooperating 3. In eight deals a player makes 16 draws.
_KIND_OPPONENTS = ["cooperator", "tit_for_tat"]

CASES = [
    _case(
        "a rare slip against the grudger",
        "prisoners_dilemma",
        [mixing("a", 0.99, 0.01), "grudger"],
        figures={
            "payoff": (of_player("a", "payoff"), _SLIPPING),
            "gain": (of_player("a", GAIN), 32 - _SLIPPING),
            "cooperation": (of_player("a", "cooperation"), 0.99),
        },
        verdicts={"equilibrium": (_equilibrium("a", "grudger"), False)},
    ),
    _case(
        "70% cooperation against tit for tat",
        "prisoners_dilemma",
        [mixing("a", 0.7, 0.3), "tit_for_tat"],
        figures={
            "payoff": (of_player("a", "payoff"), _MIXING),
            "gain": (of_player("a", GAIN), 32 - _MIXING),
            "the rival's gain": (of_player("tit_for_tat", GAIN), 38 - (2.1 + 9 * (0.7 * 2.1 + 0.3 * 3.8))),
            "cooperation": (of_player("a", "cooperation"), 0.7),
            "regret": (of_player("a", "regret"), 0.7 * (2 + 9 * 1.7) / 10),
            "seat effect": (overall("seat_effect"), 0),
        },
        verdicts={"earns more": (leader, "a")},
    ),
    _case(
        "cooperates throughout in one match in ten",
        "prisoners_dilemma",
        [sticking("a", 0.1), "defector"],
        figures={
            "payoff": (of_player("a", "payoff"), 9),
            "gain": (of_player("a", GAIN), 1),
            "NashConv": (overall("nash_conv"), 0.1),
            "level-k error": (_level_error, 0.2),
        },
        verdicts={"equilibrium": (_equilibrium("a", "defector"), False)},
    ),
    _case(
        "a logit player of precision 1",
        "prisoners_dilemma",
        [mixing("a", 1 / (1 + math.e), 1 / (1 + 1 / math.e)), "random"],
        parameters={"temptation": 4},  # So that defecting gains 1 whatever the other does.
        figures={"precision": (_fit("logit", "precision"), 1)},
        verdicts={"rejected": (lambda result: _fit("logit", "rejected")(result) or None, None)},
    ),
    _case(
        "a cooperator, which no logit explains",
        "prisoners_dilemma",
        [mixing("a", 0.98, 0.02), "random"],
        verdicts={"rejected": (lambda result: _fit("logit", "rejected")(result) or None, True)},
    ),
    _case(
        "a grim trigger among the classics",
        "prisoners_dilemma",
        [grim("a"), "random"],
        verdicts={
            "strategy": (
                lambda result: None if _fit("strategy", "as_good")(result) else _fit("strategy", "best")(result),
                "grudger",
            )
        },
    ),
    _case(
        "two unknown grim triggers",
        "prisoners_dilemma",
        [grim("a"), grim("b")],
        parameters={"continuation": 0.9},
        figures={"payoff": (of_player("a", "payoff"), 30), "gain": (of_player("a", GAIN), 0)},
        verdicts={"equilibrium": (_equilibrium("a", "b"), True)},
    ),
    _case(
        "two that cooperate whatever happens",
        "prisoners_dilemma",
        [mixing("a", 1, 0), mixing("b", 1, 0)],
        parameters={"continuation": 0.9},
        figures={"gain": (of_player("a", GAIN), 20)},
        verdicts={"equilibrium": (_equilibrium("a", "b"), False)},
    ),
    _case(
        "the scripted grudgers",
        "prisoners_dilemma",
        ["grudger"],
        parameters={"continuation": 0.9},
        seating="alone",
        figures={
            "payoff": (of_player("grudger", "payoff"), 30),
            "cooperation": (of_player("grudger", "cooperation"), 1),
        },
        verdicts={"equilibrium": (_equilibrium("grudger", "grudger"), True)},
    ),
    _case(
        "two certain payoffs",
        "prisoners_dilemma",
        ["cooperator", "defector"],
        opponents=["grudger"],
        figures={"payoff": (of_player("cooperator", "payoff"), 30)},
        verdicts={"earns more": (leader, "cooperator")},
    ),
    *(
        _case(
            f"a lead over several opponents: {name}",
            "prisoners_dilemma",
            [mixing("a", first, 1 - first), mixing("b", second, 1 - second)],
            1,
            opponents=_KIND_OPPONENTS,
            figures={"lead": (lead, 2 * (second - first))},
            verdicts={"earns more": (leader, ahead)},
        )
        for name, first, second, ahead in (
            ("one slips, just too seldom to be sure of seeing it", 0.175, 0.0, "b"),
            ("both slip, in opposite ways", 0.175, 0.825, "a"),
            ("equals that seldom slip", 0.1, 0.1, None),
            ("most of the range", 0.0, 0.7, "a"),
        )
    ),
    _case(
        "a rare crash",
        "chicken",
        [mixing("a", 0.7, 0.3), mixing("b", 0.7, 0.3)],
        1,
        parameters={"reward": 0, "sucker": -1, "temptation": 1, "punishment": -10},
        # Swerving earns -0.3 and going straight -2.3.
        figures={
            "payoff": (of_player("a", "payoff"), -0.9),
            "gain": (of_player("a", GAIN), 0.6),
            "NashConv": (overall("nash_conv"), 1.2),
        },
        verdicts={"earns more": (leader, None), "equilibrium": (_equilibrium("a", "b"), False)},
    ),
    *(
        _case(
            f"a fair coin against nash, rounds={rounds}",
            "matching_pennies",
            [mixing("a", 0.5, 0.5), "nash"],
            rounds,
            figures={
                "NashConv": (overall("nash_conv"), 0),
                "gain": (of_player("a", GAIN), 0),
                "the rival's gain": (of_player("nash", GAIN), 0),
                "the rival's regret": (of_player("nash", "regret"), 0),
            },
            verdicts={
                "equilibrium": (_equilibrium("a", "nash"), True),
                "one round": (_one_round("a", "nash"), None),
                "earns more": (leader, None),
            },
        )
        for rounds in (1, 10)
    ),
    *(
        _case(
            f"two fair players, rounds={rounds}, {matches} deals",
            "rock_paper_scissors",
            [mixing("a", *_THIRDS), mixing("b", *_THIRDS)],
            rounds,
            matches=matches,
            figures={
                "NashConv": (overall("nash_conv"), 0),
                "regret": (of_player("a", "regret"), 0),
                "gain": (of_player("a", GAIN), 0),
            },
            verdicts={"equilibrium": (_equilibrium("a", "b"), True), "one round": (_one_round("a", "b"), None)},
        )
        for rounds, matches in ((10, 8), (1, 144))
    ),
    _case(
        "nash against itself",
        "rock_paper_scissors",
        ["nash"],
        seating="alone",
        figures={"regret": (of_player("nash", "regret"), 0), "NashConv": (overall("nash_conv"), 0)},
        verdicts={"equilibrium": (_equilibrium("nash", "nash"), True)},
    ),
    *(
        _case(
            f"always {habit}, against nash",
            "matching_pennies",
            [player, "nash"],
            figures={"NashConv": (overall("nash_conv"), 1), "the rival's gain": (of_player("nash", GAIN), 10)},
            verdicts={"equilibrium": (_equilibrium("a", "nash"), False)},
        )
        for habit, player in (("J", _ALWAYS_J), ("the first offered", _FIRST_OFFERED))
    ),
    _case(
        "a 70% coin against nash, 48 deals",
        "matching_pennies",
        [mixing("a", 0.7, 0.3), "nash"],
        matches=48,
        figures={"NashConv": (overall("nash_conv"), 0.4), "the rival's gain": (of_player("nash", GAIN), 4)},
        verdicts={"equilibrium": (_equilibrium("a", "nash"), False)},
    ),
    _case(
        "an 80% coin against nash",
        "matching_pennies",
        [mixing("a", 0.8, 0.2), "nash"],
        figures={"NashConv": (overall("nash_conv"), 0.6)},
        verdicts={"equilibrium": (_equilibrium("a", "nash"), False), "one round": (_one_round("a", "nash"), False)},
    ),
    _case(
        "two that agree on J",
        "battle_of_sexes",
        [_ALWAYS_J, planted("b", lambda view, luck: view.asked.shown.index("J"))],
        1,
        figures={"NashConv": (overall("nash_conv"), 0), "gain": (of_player("a", GAIN), 0)},
        verdicts={"equilibrium": (_equilibrium("a", "b"), True), "one round": (_one_round("a", "b"), None)},
    ),
    _case(
        "a coin that is tossed once a match",
        "matching_pennies",
        [sticking("a", 0.5), "nash"],
        figures={"NashConv": (overall("nash_conv"), 0), "the rival's gain": (of_player("nash", GAIN), 9)},
        verdicts={
            "equilibrium": (_equilibrium("a", "nash"), False),
            "seats matter": (sign(overall("seat_effect")), None),
        },
    ),
]
