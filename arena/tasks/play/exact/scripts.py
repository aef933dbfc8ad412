"""The policies of scripts, as far as they can be had without sampling."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

from arena.agents.inspection import has_own_dice, is_users, reads_labels, stated_policy, sure_move
from arena.agents.player import Player
from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Luck
from arena.games.rules import Game, View

_MOST_TRIES, _ASKED_IN_ALL = 50, 1000  # When a user's script is checked.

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
            self._known[key] = view, self._asked(view, Luck(0))
            self.is_told &= self._known[key][1] is not None
        return self._known[key][1]

    def possible(self, state: Any, seat: int, moves: list[Any]) -> list[Any]:
        """Those of the legal moves that it may make, under some order of the labels."""
        policies = [self.at(state, seat, order) for order in range(self.orders)]
        return [move for move in moves if any(shares is None or shares.get(move) for shares in policies)]

    def check_steady(self) -> None:
        """Ask a user's script everything again and again, backwards, in case it keeps notes at times or elsewhere."""
        tries = min(_MOST_TRIES, 1 + _ASKED_IN_ALL // max(1, len(self._known))) if is_users(self._player) else 0
        for attempt, (view, shares) in itertools.product(range(tries), reversed(self._known.values())):
            if self._asked(view, Luck(1 + attempt)) != shares and shares is not None:
                raise self._refusal(f"it moves otherwise when it is asked again {view.game.caption(view.facts)}")

    @functools.cached_property
    def _has_own_dice(self) -> bool:
        return has_own_dice(self._player)

    def _asked(self, view: View, luck: Luck) -> Shares | None:
        try:
            shares = stated_policy(self._player, view)
            if shares is None:
                sure = sure_move(self._player, view, luck)
                return None if self._has_own_dice else sure
        except IllegalMoveError as error:
            raise InputError(f"{self._name} makes an illegal move {view.game.caption(view.facts)}: {error}") from None
        except InputError as error:
            raise self._refusal(str(error)) from None
        legal = (view.asked and view.asked.options) or ()
        if shares is not None and abs(sum(shares.get(move, 0.0) for move in legal) - 1) > 1e-6:
            where = view.game.caption(view.facts)
            raise InputError(f"the policy of {self._name} {where} doesn't add up to 1 over the moves {[*legal][:9]}")
        return shares

    def _refusal(self, why: str) -> InputError:
        return InputError(f"the move of {self._name} depends on more than its view, as {why}")
