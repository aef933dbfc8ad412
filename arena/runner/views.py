"""What each seat saw in a stored match. A record holds moves, so the views come from playing them again."""

import contextlib
from typing import Any

import numpy as np
from pydantic import ValidationError

from arena.common.errors import IllegalMoveError, InputError
from arena.config.code import code_digest
from arena.config.layers import Config
from arena.games.environment import replay
from arena.games.registry import registered_games
from arena.games.rules import Game
from arena.record.history import History, StoredMatch, draws_of, payoffs_of
from arena.record.stored_formats import candidates


def stored_game(settings: Config) -> Game[Any, Any] | None:
    """The very game that was played, if it can be had without running a user's code."""
    installed = registered_games().get(settings.get("game", ""))
    if not settings or settings["the game's code"] != (installed and code_digest(installed)):
        return None
    parameters = {key.removeprefix("game."): value for key, value in settings.items() if key.startswith("game.")}
    for kind, fields in candidates(settings["game"], parameters):
        with contextlib.suppress(ValidationError, InputError):
            game = kind(**fields)
            if (game.id or game.title, game.version) == (settings["game"], settings["the game's version"]):
                return game
    return None


def positions(game: Game[Any, Any], seed: int, match: StoredMatch, history: History) -> list[Any] | None:
    """The state before each turn, and at the end. None unless the match comes out as it is stored."""
    environment = replay(game, seed, match.deal, draws_of(history))
    states: list[Any] = []
    try:
        for move in history["moves"]:
            if move["step"] == len(states):
                states.append(environment.position)
            if environment.agent_selection != environment.possible_agents[move["seat"]]:
                return None
            environment.step(move["action"])
    except IllegalMoveError:
        return None
    states.append(environment.position)
    paid = environment.game.payoffs
    return states if match.faults or np.allclose(paid(environment.position), payoffs_of(match) or 0) else None


def views(game: Game[Any, Any], seed: int, match: StoredMatch, history: History) -> list[list[str]] | None:
    """Each seat's words in each of a match's `positions`."""
    shown, states = game.presented(match.deal), positions(game, seed, match, history)
    return states and [[str(shown.words(shown.facts(state, seat))) for seat in range(game.seats)] for state in states]
