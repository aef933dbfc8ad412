"""Equilibria and best responses of the game as a seat knows it, under the labels that it is shown."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from arena.agents.player import Player
from arena.agents.scripted.baselines import Random
from arena.agents.scripted.nash import Nash, Theory
from arena.common.errors import InputError
from arena.games.luck import Luck
from arena.games.matrix.repeated import RepeatedGame
from arena.games.moves import MoveKind, Speech
from arena.games.rules import Chance, Game, View
from arena.solvers.extensive.best_response import earnings, values
from arena.solvers.extensive.tree import estimated_histories, tree_of
from arena.solvers.normal_form import nash
from arena.solvers.normal_form.best_response import move_values

_LISTED = 8
_HISTORIES = 50_000  # A larger tree would keep a move waiting.
_TURNS = 5000  # Of simulated play for one answer.


class Solver:
    """The tools of +solver. The docstrings of the tools are part of the prompt."""

    def __init__(self, theory: Theory) -> None:
        self._theory = theory

    def equilibria(self, view: View) -> str:
        """Solve the game: how an equilibrium player would move now."""
        game = _known(view)
        if isinstance(game, RepeatedGame):
            equilibria = nash.all_or_one(game.stage).equilibria
            lines = [f"Nash equilibria of a single round: {len(equilibria)}."]
            for profile in equilibria[:_LISTED]:
                mixes = [_mix(game.choice(seat), dict(enumerate(mix))) for seat, mix in enumerate(profile)]
                lines.append("; ".join(f"{_who(view, seat)}: {mix}" for seat, mix in enumerate(mixes)))
            return "\n".join(lines)
        player, asked = self._nash(game).seated(game, view.seat), _asked(view)
        return f"In equilibrium: {_mix(asked, player.policy(view) or {player.checked(view, Luck(0)): 1})}"

    def best_response(self, view: View, others: Literal["as_seen", "equilibrium", "random"] = "as_seen") -> str:
        """What each of your moves earns if the others play as you have seen them play, in equilibrium, or at random."""
        game = _known(view)
        if isinstance(game, RepeatedGame):
            asked: MoveKind = game.choice(view.seat)
            profile: Sequence[Any] = (
                nash.highest_entropy(game.stage) if others == "equilibrium" else _frequencies(view, others == "as_seen")
            )
            mixes = [np.array(mix, float) for mix in profile]
            earned = dict(enumerate(move_values(game.stage.floats, mixes, view.seat)))
            how = f"In one round, if the others play {others.replace('_', ' ')}"
        else:
            asked, rivals = _asked(view), self._nash(game) if others == "equilibrium" else Random()
            how = "If the others play in equilibrium" if others == "equilibrium" else "If the others play at random"
            earned = {} if others == "equilibrium" and self._theory(game) else _exact(view, rivals)
            if not earned:
                earned, how = _simulated(view, rivals), f"{how}, roughly"
        best = sorted(earned, key=lambda move: -earned[move])[:_LISTED]
        listed = ", ".join(f"{asked.show(move)} earns {earned[move]:.4g}" for move in best)
        return f"{how}: {listed}. The best response is {asked.show(best[0])}."

    def _nash(self, game: Game[Any, Any]) -> Nash:
        if not self._theory(game) and estimated_histories(game) > _HISTORIES:
            raise InputError("this game is too large to solve while you wait")
        return Nash(self._theory)


def _known(view: View) -> Any:
    game = view.game
    if game.withheld or (isinstance(game, RepeatedGame) and game.continuation is None and not game.is_length_told):
        raise InputError("you have not been told all the rules, so this game can't be solved")
    return view.game


def _asked(view: View) -> MoveKind:
    if view.asked is None or isinstance(view.asked, Speech):
        raise InputError("what to say can't be solved")
    return view.asked


def _who(view: View, seat: int) -> str:
    return "you" if seat == view.seat else view.game.called(view.game.start(), seat)


def _mix(asked: MoveKind, shares: Mapping[Any, Any]) -> str:
    likeliest = sorted((move for move in shares if shares[move] > 1e-9), key=lambda move: -shares[move])[:12]
    return ", ".join(f"{asked.show(move)} with probability {float(shares[move]):.3g}" for move in likeliest)


def _frequencies(view: View, as_seen: bool) -> list[Any]:
    assert isinstance(view.game, RepeatedGame)
    played, shape = view.facts.played, view.game.table.shape
    if not (as_seen and played):
        return [np.full(size, 1 / size) for size in shape]
    return [np.bincount(moves, minlength=shape[seat]) / len(played) for seat, moves in enumerate(np.transpose(played))]


def _exact(view: View, rivals: Player) -> dict[Any, float]:
    """Each move's expected payoff here, with best play afterwards. Empty if the game is too large."""
    if estimated_histories(view.game) > _HISTORIES:
        return {}
    with contextlib.suppress(InputError, KeyError):
        tree = tree_of(view.game)
        policy = rivals.tree_policy(tree) if isinstance(rivals, Nash) else tree.uniform
        situation, plan = tree.situations[tree.index[view.seat, view.facts]], tree.plan(policy)
        totals, reach = (
            values(tree, earnings(tree, plan, paid))[situation.sequences] for paid in (None, np.ones_like(tree.payoffs))
        )
        if not tree.forgetful and reach.all():
            return dict(zip(situation.moves, (totals / reach).tolist(), strict=True))
    return {}


def _simulated(view: View, rivals: Player) -> dict[Any, float]:
    """Means over states that fit the view, in which everyone goes on like `rivals`."""
    game, asked = view.game, _asked(view)
    moves = asked.candidates()
    players = [rivals.seated(game, seat) for seat in range(game.seats)]
    totals, turns, samples = dict.fromkeys(moves, 0.0), 0, 0
    while samples < 200 and turns < _TURNS:
        start, samples = view.sample(Luck(samples)), samples + 1
        for move in moves:
            state, luck, forced = start, Luck(samples, 1), {view.seat: move}
            while turn := game.turn(state):
                if isinstance(turn, Chance):
                    made = turn.draw(luck)
                else:
                    made = {seat: players[seat].checked(game.view(state, seat), luck) for seat in turn} | forced
                state, forced, turns = game.after(state, made), {}, turns + 1
            totals[move] += game.payoffs(state)[view.seat]
    return {move: total / samples for move, total in totals.items()}
