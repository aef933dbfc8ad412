"""What can be told of a player without playing it: whether its word for its policy holds, and what else moves it."""

import contextlib
import inspect
import random
from collections.abc import Iterator, Mapping
from typing import Any

import cloudpickle
import numpy as np

from arena.agents.player import FunctionPlayer, Player
from arena.games.luck import Luck
from arena.games.rules import View

_DICE = (random.Random, np.random.Generator, np.random.RandomState)


def is_users(player: Player) -> bool:
    return isinstance(player, FunctionPlayer) or not type(player).__module__.startswith("arena.")


def reads_labels(player: Player) -> bool:
    """Whether a player's moves may depend on how they are labelled. Our scripts go by the moves themselves."""
    return is_users(player) or type(player).name in ("", "exploit")


def stated_policy(player: Player, view: View) -> Mapping[Any, float] | None:
    """A player's own word for its probabilities in a view, or None.

    It is the word of a fresh copy. So it doesn't hold for a user's player that takes notes as it plays.
    """
    seated = player.seated(view.game, view.seat)
    policy = seated.policy(view)
    if policy is None or not is_users(seated):
        return policy
    with contextlib.suppress(TypeError):  # What can't be pickled can't be compared.
        before = cloudpickle.dumps(vars(seated))
        seated.checked(view, Luck(0))
        if cloudpickle.dumps(vars(seated)) == before:
            return policy
    return None


def has_own_dice(player: Player) -> bool:
    """Whether a user's player visibly draws on randomness other than its luck."""
    if not is_users(player):
        return False
    function = player.function if isinstance(player, FunctionPlayer) else player.play
    held = [*vars(player).values(), *_used_by(function, set())]
    return any(
        isinstance(getattr(value, "__self__", value), _DICE) or value is random or value is np.random for value in held
    )


def _used_by(function: Any, seen: set[Any]) -> Iterator[Any]:
    """What a function takes from outside itself, and likewise the functions of its module that it calls."""
    if not (inspect.isfunction(function) or inspect.ismethod(function)) or function in seen:
        return
    seen.add(function)
    with contextlib.suppress(ValueError):  # A variable of the closure has no value yet.
        names = inspect.getclosurevars(function)
        for value in [*names.nonlocals.values(), *names.globals.values()]:
            yield np.random if value is np and "random" in function.__code__.co_names else value
            if getattr(value, "__module__", None) == function.__module__:
                yield from _used_by(value, seen)
