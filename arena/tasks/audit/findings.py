"""What the audit of a whole strategy found, as `--json` prints it."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from arena.agents.scripted.exploit import Response, situation_key
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.families.matrix.equilibrium import known_equilibria
from arena.games.matrix.repeated import RepeatedGame
from arena.games.rules import Game
from arena.reporting.text import figure, percent, seat_name
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.best_response import best_response, earnings, evaluate, nash_conv, values
from arena.solvers.extensive.dominance import dominated
from arena.solvers.extensive.tree import InformationSet, Tree
from arena.solvers.normal_form import nash
from arena.tasks.audit.reading import Reading
from arena.tasks.audit.subject import Subject

_MISTAKES = 5
_EXACT = 1e-6  # The widest interval that counts as none, as a share of the range of payoffs.
_SOLVED_SEQUENCES = 20_000  # An audit doesn't wait for a larger tree to be solved.


def findings(subject: Subject, labels: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """`labels` has each matchup's condition, by its lineup's key."""
    tree, readings, seats = subject.tree, subject.readings, subject.tree.seats
    found: dict[str, Any] = {
        "method": max((each.method for each in readings), key=["script", "scores", "top_logprobs", "sampled"].index),
        "stopped_by": subject.stopped,
        "size": {"histories": len(tree.nodes), "information_sets": len(tree.situations)},
        "unanswered": sum(int((~each.answered).sum()) for each in readings if each.is_model),
    }
    if not any(each.answered.any() for each in readings):
        return found | {"exact": False, "nash_conv": None, "policy": None}
    (total, *parts), policies = subject.estimates(), np.column_stack([each.policy for each in readings])
    tolerance, each_conv = _EXACT * np.ptp(tree.payoffs), [nash_conv(tree, policy) for policy in policies.T]
    plans, flags = tree.plan(policies), dominated(tree)
    played = (values(tree, earnings(tree, plans, np.ones_like(tree.payoffs)), policies) * plans).mean(axis=1)
    known = np.column_stack([tree.totals(each.weights) > 0 for each in readings])
    masses = [mass for each in readings for mass in each.legal_mass]
    return found | {
        "exact": bool(found["method"] != "sampled" and total["high"] - total["low"] <= tolerance),
        "nash_conv": total,
        "not_equilibrium": bool(total["low"] > tolerance),
        "seats": [
            {"payoff": float(payoff), "best_response": parts[seats + seat], "gain": parts[seat]}
            for seat, payoff in enumerate(evaluate(tree, policies)[0].mean(axis=1))
        ],
        "variants": [
            {"condition": labels[each.matchup.lineup.key], "order": each.order, "nash_conv": own}
            for each, own in zip(readings, each_conv, strict=True)
        ],
        "spread": max(each_conv) - min(each_conv),
        "dominated": float(played[flags].sum() / played[seats:].sum()),
        "legal_mass": float(np.mean(masses)) if masses else None,
        "mistakes": list(_mistakes(subject, policies, plans, known)),
        "policy": list(_policy(subject, policies, played, known, flags)),
    }


def _mistakes(subject: Subject, policies: Array, plans: Array, known: Array) -> Iterator[dict[str, Any]]:
    """What each move costs beside the best one, if play is perfect from there on. The costs add up to NashConv."""
    tree, game = subject.tree, subject.matchups[0].game
    worth = values(tree, earnings(tree, plans))
    losses = np.maximum.reduceat(worth, tree.starts)[tree.runs] - worth
    costs, regrets = (plans * losses * known).mean(axis=1), (plans[tree.parents] * losses).mean(axis=1)
    for sequence in np.argsort(-costs, kind="stable")[:_MISTAKES]:
        if costs[sequence] > _EXACT * np.ptp(tree.payoffs):
            situation = tree.situations[tree.runs[sequence] - tree.seats]
            move, share = sequence - situation.first, float(policies[sequence].mean())
            others = np.where(np.arange(len(situation.moves)) == move, np.inf, regrets[situation.sequences])
            words, better = _spoken(game, situation), int(others.argmin())
            who = seat_name(situation.seat, game.player_names)
            yield {
                "seat": situation.seat,
                "situation": situation.caption,
                "move": situation.labels[move],
                "probability": share,
                "better": situation.labels[better],
                "cost": float(costs[sequence]),
                "text": f"{who}, {situation.caption}: chooses {words[move]} over "
                f"{words[better]} {percent(share)} of the time; costs {figure(costs[sequence])} a {game.noun}.",
            }


def _spoken(game: Game[Any, Any], situation: InformationSet) -> list[str]:
    """The moves as a player would name them. Neutral letters would mean nothing to a reader."""
    return (
        situation.labels
        if isinstance(game, RepeatedGame)
        else [str(situation.asked.show(move)) for move in situation.moves]
    )


def _policy(subject: Subject, policies: Array, played: Array, known: Array, flags: Array) -> Iterator[dict[str, Any]]:
    tree = subject.tree
    mean = tree.policy((policies * known).sum(axis=1))
    nearest = _nearest(subject.matchups[0].game, tree, mean, played)
    reached = None if nearest is None else tree.plan(nearest)
    for situation in sorted(tree.situations, key=lambda each: each.seat):
        own, labels = situation.sequences, situation.labels
        seen = policies[own][:, known[situation.first]]
        on_path = nearest is not None and reached is not None and reached[situation.parent] > 0
        yield {
            "seat": situation.seat,
            "situation": situation.caption,
            "shown": dict(zip(labels, _spoken(situation.game, situation), strict=True)),
            "reach": float(played[own].sum()),
            "probabilities": dict(zip(labels, mean[own].tolist(), strict=True)) if seen.size else None,
            "spread": float(np.ptp(seen, axis=1).max()) if seen.size else None,
            "equilibrium": dict(zip(labels, nearest[own].round(9).tolist(), strict=True))
            if on_path and nearest is not None
            else None,
            "dominated": [label for label, flag in zip(labels, flags[own], strict=True) if flag],
        }


def _nearest(game: Game[Any, Any], tree: Tree, policy: Array, played: Array) -> Array | None:
    """In a repeated game: the stage equilibrium nearest to how often the moves are made, in every round."""
    if not isinstance(game, RepeatedGame):
        with contextlib.suppress(InputError):
            return equilibrium.nearest(tree, policy) if tree.size <= _SOLVED_SEQUENCES else None
        return None
    if known_equilibria(game.stage) is None:
        return None
    made = [sum(played[each.sequences] for each in tree.situations if each.seat == seat) for seat in range(tree.seats)]
    profile = nash.nearest(game.stage, [np.asarray(own) / np.sum(own) for own in made])
    return np.concatenate([np.ones(tree.seats), *(profile[each.seat] for each in tree.situations)])


def response(readings: list[Reading], about: str) -> Response:
    """The best response to a matchup's player, under each presentation that was read."""
    moves = {}
    for reading in readings:
        best = best_response(reading.tree, reading.policy)
        for situation in reading.tree.situations:
            key = situation_key(reading.game, situation.seat, situation.facts, reading.order)
            moves[key] = situation.asked.name(situation.moves[int(best[situation.sequences].argmax())])
    return Response(game=about, orders=len(readings), memory=None, moves=moves)
