"""`game.mechanism`: put a mechanism around a symmetric matrix game."""

from collections.abc import Collection, Mapping
from typing import Any

from arena.common.errors import InputError, unknown, validated
from arena.games.cooperation.contract import Contract
from arena.games.cooperation.institution import Institution
from arena.games.cooperation.mediator import Mediator
from arena.games.cooperation.one_shot import OneShot
from arena.games.cooperation.repetition import Repetition
from arena.games.cooperation.reputation import Reputation
from arena.games.rules import Game
from arena.plugins.games import GameWrapper

NONE = "none"
_MECHANISMS: dict[str, type[Institution]] = {
    kind.id: kind for kind in (OneShot, Repetition, Reputation, Mediator, Contract)
}


class MechanismWrapper(GameWrapper):
    key = "mechanism"

    def parameters(self, value: object) -> Collection[str]:
        return () if _is_none(value) else _settings(_mechanism(value))

    def refused(self, value: object) -> Collection[str]:
        if _is_none(value):
            return ()
        return {key for kind in _MECHANISMS.values() for key in _settings(kind)} - {*self.parameters(value)}

    def wrap(self, game: Game[Any, Any], value: object, parameters: Mapping[str, object]) -> Game[Any, Any]:
        if _is_none(value):
            return game
        kind = _mechanism(value)
        for key in self.refused(value):
            if key in parameters and (key, parameters[key]) != ("rounds", 1):
                takers = [name for name, other in _MECHANISMS.items() if key in _settings(other)]
                raise InputError(f"game.{key} is for game.mechanism={' or '.join(takers)}, not {value}; leave it out")
        # A length that a game's file gives is the mechanism's too.
        lengths = {key: getattr(game, key, None) for key in ("rounds", "continuation")}
        given = {key: setting for key, setting in {**lengths, **parameters}.items() if setting is not None}
        own = {key: setting for key, setting in given.items() if key in _settings(kind)}
        return validated(kind, {"base": kind.base_of(game), **own}, "game.")


def _is_none(value: object) -> bool:
    return value is None or value == NONE


def _mechanism(value: object) -> type[Institution]:
    if not isinstance(value, str) or value not in _MECHANISMS:
        raise unknown("game.mechanism", value, [NONE, *_MECHANISMS])
    return _MECHANISMS[value]


def _settings(kind: type[Institution]) -> list[str]:
    return [name for name in kind.model_fields if name != "base"]
