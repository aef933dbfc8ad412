"""What can be told of a player without playing it: whether its word for its policy holds, and what else moves it."""

import contextlib
import inspect
import random
from collections.abc import Iterator, Mapping
from typing import Any

import cloudpickle
import numpy as np

from arena.agents.player import Decision, FunctionPlayer, Player
from arena.common.errors import InputError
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
    before = _attributes(seated)
    seated.checked(view, Luck(0))
    return policy if before is not None and _attributes(seated) == before else None


def sure_move(player: Player, view: View, luck: Luck) -> Mapping[Any, float] | None:
    """The policy of a script that makes its move in this view without any draw, or else None.

    Raises InputError if it is a user's, and takes notes as it plays.
    """
    seated = player.seated(view.game, view.seat)
    is_watched = is_users(seated) and not isinstance(seated, FunctionPlayer)
    before, dice = _attributes(seated) if is_watched else None, _global_dice()
    try:
        seated.decide(view, luck, _no_call).send(None)
    except StopIteration as end:
        decision = end.value
    if is_watched and _attributes(seated) != before:
        raise InputError("it changes its attributes as it plays")
    has_drawn = luck.used or _global_dice() != dice
    return {decision.move: 1.0} if isinstance(decision, Decision) and not has_drawn else None


def _global_dice() -> tuple[object, ...]:
    """The state of the generators that `random` and NumPy keep for themselves."""
    _, keys, place, *_ = np.random.get_state()
    return random.getstate(), np.asarray(keys).tobytes(), place


def _attributes(player: Player) -> bytes | None:
    """What a player holds, in a form that can be compared. None if it can't be pickled."""
    with contextlib.suppress(TypeError):
        return bytes(cloudpickle.dumps(vars(player)))
    return None


async def _no_call(*arguments: object) -> Any:
    raise InputError("it calls a model")


def has_own_dice(player: Player) -> bool:
    """Whether a user's player visibly draws on randomness other than its luck."""
    if not is_users(player):
        return False
    if isinstance(player, FunctionPlayer):
        functions: list[Any] = [player.function]
    else:
        own_classes = [kind for kind in type(player).__mro__ if not kind.__module__.startswith("arena.")]
        functions = [member for kind in own_classes for member in vars(kind).values()]
    held = [*vars(player).values(), *(value for function in functions for value in _used_by(function, set()))]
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
