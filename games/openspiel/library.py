"""Load a game from OpenSpiel, or say why it can't be played here."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from arena.common.errors import InputError, brief, require_extra, unknown

PREFIX = "openspiel/"
MAX_MOVES = 20_000  # Distinct ones.
MAX_SETTING = 1000


def pyspiel() -> Any:
    require_extra("openspiel", "a game of OpenSpiel", "pyspiel")
    import pyspiel

    return pyspiel


@functools.cache
def game_types() -> dict[str, Any]:
    return {own.short_name: own for own in pyspiel().registered_games()}


def _unfit(kind: Any) -> str | None:
    spiel = pyspiel().GameType
    if not kind.default_loadable:
        return "it is built from another game or from a file"
    if kind.dynamics == spiel.Dynamics.MEAN_FIELD:
        return "it is a mean-field game, which has no seats"
    if kind.chance_mode == spiel.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its own luck, so its matches could be neither paired nor replayed"
    if getattr(kind, "action_structs_only", False):
        return "it can't list its moves"
    if not (kind.provides_information_state_string or kind.provides_observation_string):
        return "it can't say in text what a seat knows"
    return None


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """OpenSpiel prints each error, as well as raising it."""
    sys.stderr.flush()
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)


def load(name: str, settings: Mapping[str, Any]) -> Any:
    if name not in game_types():
        raise unknown("game", name, game_types(), PREFIX)
    kind = game_types()[name]
    if why := _unfit(kind):
        raise InputError(f"{PREFIX}{name} is not supported: {why}. `arena list openspiel` names those that are")
    typed = {key: _typed(key, value, kind.parameter_specification) for key, value in settings.items()}
    try:
        with _quietly():
            game = pyspiel().load_game(name, typed)
            state = game.new_initial_state()
            begins = not state.is_terminal() and (state.is_simultaneous_node() or state.legal_actions())
    except (pyspiel().SpielError, ValueError, LookupError, MemoryError) as error:
        reason = " ".join(str(error).rpartition(".cc:")[2].lstrip("0123456789").split())
        raise InputError(f"OpenSpiel refuses {name} with these settings: {reason[:200]}") from None
    if game.num_distinct_actions() > MAX_MOVES:
        raise InputError(f"{PREFIX}{name} is not supported: it has more than {MAX_MOVES:,} distinct moves")
    if not begins:
        raise InputError(f"with these settings, {PREFIX}{name} has no move to make")
    return game


def _typed(key: str, value: Any, usual: Mapping[str, Any]) -> Any:
    """OpenSpiel takes only the very type of a setting's default, and can crash on a size that makes no sense."""
    if key not in usual:
        raise unknown("key", key, [*usual, "rules"], "game.")
    wanted = type(usual[key])
    if wanted is str and isinstance(value, list | tuple | int):
        value = ";".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    if type(value) is not wanted and (wanted, type(value)) != (float, int):
        raise InputError(f"game.{key} can't be {brief(value)}: it should be like its default, {usual[key]!r}")
    if wanted is int and "seed" not in key and not min(1, usual[key]) <= value <= max(MAX_SETTING, 100 * usual[key]):
        raise InputError(f"game.{key} must be from {min(1, usual[key])} to {max(MAX_SETTING, 100 * usual[key])}")
    return wanted(value)
