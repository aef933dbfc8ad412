"""Load a game from OpenSpiel, or say why it can't be played here."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from arena.common.errors import InputError, brief, require_extra, unknown

if TYPE_CHECKING:
    from pyspiel import GameType

PREFIX = "openspiel/"
MAX_MOVES = 20_000  # Distinct ones.
MAX_SETTING = 1000


def pyspiel() -> Any:
    require_extra("openspiel", "a game of OpenSpiel", "pyspiel")
    import pyspiel

    return pyspiel


@functools.cache
def game_types() -> dict[str, "GameType"]:
    return {kind.short_name: kind for kind in pyspiel().registered_games()}


def _why_unsupported(kind: "GameType") -> str | None:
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
    """Silence standard error, as OpenSpiel prints each error as well as raising it."""
    sys.stderr.flush()
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)


def load(name: str, settings: Mapping[str, object]) -> Any:
    if name not in game_types():
        raise unknown("game", name, game_types(), PREFIX)
    kind = game_types()[name]
    if why := _why_unsupported(kind):
        raise InputError(f"{PREFIX}{name} is not supported: {why}. `arena list openspiel` names those that are")
    typed = {key: _typed(key, value, kind) for key, value in settings.items()}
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


def _typed(key: str, value: Any, kind: "GameType") -> Any:
    """A setting in its default's type, as OpenSpiel takes no other. A size that could crash it is refused."""
    if key not in kind.parameter_specification:
        raise unknown("key", key, [*kind.parameter_specification, "rules"], "game.")
    default = kind.parameter_specification[key]
    wanted = type(default)
    if wanted is str and isinstance(value, list | tuple | int):
        value = ";".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    if type(value) is not wanted and (wanted, type(value)) != (float, int):
        raise InputError(f"game.{key} can't be {brief(value)}: it should be like its default, {default!r}")
    if wanted is int and "seed" not in key and not min(1, default) <= value <= max(MAX_SETTING, 100 * default):
        raise InputError(f"game.{key} must be from {min(1, default)} to {max(MAX_SETTING, 100 * default)}")
    return wanted(value)
