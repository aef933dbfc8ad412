"""The policies of scripts, as far as they can be had without sampling."""

import functools
from collections.abc import Mapping
from typing import Any

from arena.agents.inspection import has_own_dice, is_users, reads_labels, stated_policy, sure_move
from arena.agents.player import Player
from arena.common.errors import IllegalMoveError, InputError
from arena.games.rules import Game, View

Shares = Mapping[Any, float]  # By move.


class ScriptPolicy:
    """One script's policy, worked out where it is asked for. Raises InputError if its move needs more than its view."""

    def __init__(self, name: str, player: Player, game: Game[Any, Any]) -> None:
        self._name, self._player, self._game = name, player, game
        self.orders = game.presentations if reads_labels(player) else 1
        self.is_told = not has_own_dice(player)  # Whether it has had a policy to tell wherever it was asked.
        self._known: dict[tuple[int, int, Any], tuple[View, Shares | None]] = {}  # By order, seat and facts.

    def at(self, state: Any, seat: int, order: int) -> Shares | None:
        """Its probabilities, or None if only samples could show them."""
        view = self._game.presented(order % self.orders).view(state, seat)
        key = order % self.orders, seat, view.facts
        if key not in self._known:
            self._known[key] = view, self._asked(view)
            self.is_told &= self._known[key][1] is not None
        return self._known[key][1]

    def possible(self, state: Any, seat: int, moves: list[Any]) -> list[Any]:
        """Those of the legal moves that it may make, under some order of the labels."""
        policies = [self.at(state, seat, order) for order in range(self.orders)]
        return [move for move in moves if any(shares is None or shares.get(move) for shares in policies)]

    def check_steady(self) -> None:
        """Ask a user's script everything again, backwards, in case it keeps notes outside itself."""
        for view, shares in reversed(self._known.values()) if is_users(self._player) else ():
            if self._asked(view) != shares:
                raise self._refusal(f"it moves otherwise when it is asked again {view.game.caption(view.facts)}")

    @functools.cached_property
    def _has_own_dice(self) -> bool:
        return has_own_dice(self._player)

    def _asked(self, view: View) -> Shares | None:
        try:
            shares = stated_policy(self._player, view)
            if shares is None and not self._has_own_dice:
                return sure_move(self._player, view)
        except IllegalMoveError as error:
            raise InputError(f"{self._name} makes an illegal move {view.game.caption(view.facts)}: {error}") from None
        except InputError as error:
            raise self._refusal(str(error)) from None
        legal = (view.asked and view.asked.options) or ()
        if shares is not None and abs(sum(shares.get(move, 0.0) for move in legal) - 1) > 1e-6:
            raise InputError(f"the policy of {self._name} {view.game.caption(view.facts)} doesn't add up to 1")
        return shares

    def _refusal(self, why: str) -> InputError:
        return InputError(f"the move of {self._name} depends on more than its view, as {why}")
