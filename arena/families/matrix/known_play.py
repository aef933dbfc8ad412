"""Best replies, over a whole match, to the scripts whose strategies have finitely many states."""

import contextlib
import functools
import math
import weakref
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from arena.agents.inspection import reads_labels
from arena.agents.player import Automaton, Player
from arena.common.arrays import Array
from arena.common.errors import TooLargeError
from arena.engine.match import Match
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.known_play import known_seat, without_rounding
from arena.record.design import KnownSeat
from arena.record.history import CHANCE
from arena.solvers.normal_form.repeated import DecisionProcess

T = TypeVar("T")
_AUTOMATA = weakref.WeakKeyDictionary[Player, dict[tuple[RepeatedGame, int], Automaton | None]]()
_LONG_MATCH = 3  # Where chance ends a match: how many times the mean length a long one has. 5% are longer.


def automaton_of(player: Player, game: RepeatedGame, seat: int) -> Automaton | None:
    """A player's strategy as tables, which can be hashed. Those of our own scripts are worked out once."""
    known = {} if reads_labels(player) else _AUTOMATA.setdefault(player, {})
    if (game, seat) not in known:
        tables = player.automaton(game, seat)
        known[game, seat] = tables and Automaton(_frozen(tables.probabilities), _frozen(tables.successors))
    return known[game, seat]


def _frozen(table: Sequence[Sequence[T]]) -> tuple[tuple[T, ...], ...]:
    return tuple(map(tuple, table))


def mean_length(game: RepeatedGame) -> float:
    return game.longest if game.continuation is None else 1 / (1 - game.continuation)


def round_weights(game: RepeatedGame) -> Array:
    """What each round weighs, on average, in a mean over the rounds of a match."""
    if game.continuation is None:
        return np.full(game.longest, 1 / game.longest)
    lengths = np.arange(1, game.longest + 1)
    chances = game.continuation ** (lengths - 1) * np.where(lengths < game.longest, 1 - game.continuation, 1)
    return np.asarray((chances / lengths)[::-1].cumsum()[::-1])


def rates_by_cell(game: RepeatedGame) -> dict[str, Array]:
    """What a round adds to each rate on average, by the cell that is chosen and by seat."""
    rates = {"payoff_per_round": game.stage.floats.reshape(-1, game.seats)}
    if game.table.cooperation:
        moves = np.indices(game.table.shape).reshape(game.seats, -1).T
        rates["cooperation"] = np.asarray(moves == [roles[0] for roles in game.table.cooperation], float)
    return rates


def usual_range(game: RepeatedGame, payoffs: Array) -> list[float]:
    """The least and the most that a match pays, if its rounds pay these. A length by chance counts up to a long one."""
    lengths = [game.longest] if game.continuation is None else [1, min(game.longest, _LONG_MATCH * mean_length(game))]
    totals = np.outer([payoffs.min(), payoffs.max()], lengths)
    return [float(totals.min()), float(totals.max())]


class BestReply:
    """The most and the least that the seats without a strategy can get for one seat: as a rule, for their own."""

    def __init__(self, game: RepeatedGame, strategies: Sequence[Automaton | None], seat: int) -> None:
        self._game, self._seat = game, seat
        self._process = DecisionProcess(game, strategies)
        self._values = self._process.best_values(seat)
        self.best, self.worst = float(self._values[-1, 0]), float(self._process.best_values(seat, -1)[-1, 0])

    @functools.cached_property
    def most_lost(self) -> float:
        """The most that its moves can give away in one match, however luck falls."""
        game, process = self._game, self._process
        rounds = min(game.longest, math.ceil(_LONG_MATCH * mean_length(game)))
        most = np.zeros(len(process.chances))
        for left in range(game.longest - rounds, game.longest):
            options = process.option_values(self._seat, self._values[left])
            later = np.where(process.chances > 0, most[process.successors][:, None], 0).max(axis=2)
            most = (options.max(axis=1, keepdims=True) - options + later).max(axis=1)
        return float(most[0])

    def losses(self, chosen: Sequence[int], cells: Sequence[int]) -> Array:
        """What each of its moves in a match gave away, if it played as well as it could from the next round on."""
        states = [0]
        for cell in cells[:-1]:
            states.append(self._process.successors[states[-1], cell])
        rounds = np.arange(len(cells))
        options = self._process.option_values(
            self._seat, self._values[self._game.longest - 1 - rounds], np.array(states)
        )
        return np.asarray(options.max(axis=1) - options[rounds, np.array(chosen)])


@functools.lru_cache(maxsize=512)
def _best_reply(game: RepeatedGame, strategies: tuple[Automaton | None, ...], seat: int) -> BestReply:
    return BestReply(game, strategies, seat)


class KnownAutomata:
    """Known play in a matrix game."""

    def __init__(self, game: RepeatedGame, players: Sequence[Player]) -> None:
        self._game, self._stakes = game, float(np.ptp(game.table.floats))
        self._automata = [automaton_of(player, game, seat) for seat, player in enumerate(players)]
        ranges = [usual_range(game, game.table.floats[..., seat]) for seat in range(game.seats)]
        self.seats: Sequence[KnownSeat] = [KnownSeat(range=ends) for ends in ranges]
        if any(self._automata) or game.seats == 1:
            with contextlib.suppress(TooLargeError):
                self._work_out()

    def _work_out(self) -> None:
        game, automata = self._game, self._automata
        process = DecisionProcess(game, automata)
        values = process.expected_payoffs().tolist() if all(automata) else [None] * game.seats
        chance: list[int | str] = [CHANCE] if game.noise or game.continuation else []
        for seat, (facts, automaton) in enumerate(zip(self.seats, automata, strict=True)):
            facts["range"] = usual_range(game, process.possible_payoffs[:, seat])
            if automaton:
                facts["moves"] = sorted(process.chosen[seat])
                facts["luck"] = [*chance, seat] if process.draws[seat] else chance
                if len(set(map(tuple, automaton.probabilities))) == 1:
                    facts["mix"] = [*automaton.probabilities[0]]
        is_free_of_luck = not (chance or any(process.draws))
        for seat, facts in enumerate(self.seats):
            if all(automata[:seat] + automata[seat + 1 :]):
                reply = self._reply(seat)
                facts.update(known_seat(reply.best, reply.worst, values[seat], self._stakes))
                if not automata[seat] and not is_free_of_luck:
                    facts["most_lost"] = reply.most_lost
            if is_free_of_luck and not all(automata):
                ends = _best_reply(game, tuple(automata), seat)
                facts["range"] = [ends.worst, ends.best]
        if all(automata) and not is_free_of_luck:
            shares = round_weights(game) @ process.chosen_by_round()
            for seat, facts in enumerate(self.seats):
                facts["rates"] = {
                    name: float(shares @ by_cell[:, seat]) for name, by_cell in rates_by_cell(game).items()
                }

    def _reply(self, seat: int) -> BestReply:
        return _best_reply(self._game, (*self._automata[:seat], None, *self._automata[seat + 1 :]), seat)

    def losses(self, match: Match, seat: int) -> float:
        end = match.environment.position
        cells = np.ravel_multi_index(tuple(np.transpose(end.played)), self._game.table.shape).tolist()
        return float(without_rounding(self._reply(seat).losses(end.chosen[seat], cells), self._stakes).sum())
