"""What must hold for every game: PettingZoo's tests, and none of the faults that turn into false findings."""

import contextlib
import copy
import hashlib
import io
import itertools
import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import cloudpickle
import numpy as np

from arena.common.errors import IllegalMoveError, InputError, brief
from arena.config.files import Sources
from arena.games.environment import Environment, parallel
from arena.games.luck import Deal, Luck
from arena.games.moves import MoveKind
from arena.games.random_play import Step, random_match
from arena.games.rules import Chance, Game, Turn
from arena.plugins.games import build_game, game_class

_MATCHES = 24
_SAMPLED = 4  # States are sampled for a seat's first views, and then for a tenth of them.


def check_game(game: Any, /, **parameters: Any) -> None:
    """Run the conformance suite on a game. Raises AssertionError, naming the rule that it breaks.

    A class or an id without parameters is checked under each of its `examples`.
    """
    kind = None if parameters else game_class(game, Sources())
    for example in kind.examples() if kind else [parameters]:
        rules = build_game(kind or game, example, Sources())
        try:
            _check(rules)
        except AssertionError as error:
            raise AssertionError(f"{rules.title} with {brief(dict(example), 200)}: {error}") from error


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise AssertionError(rule)


def _check(game: Game[Any, Any]) -> None:
    _require(cloudpickle.loads(cloudpickle.dumps(game)).bounds == game.bounds, "a game must survive pickling")
    seen: dict[tuple[int, int], _Views] = {}
    read_back: dict[Any, list[MoveKind]] = defaultdict(list)
    for number in range(max(_MATCHES, min(game.presentations, 200))):
        shown, luck = game.presented(number), Luck(number)
        steps = list(random_match(shown, Deal(0, number)))
        _check_payoffs(shown, steps[-1].state)
        _check_chance(shown, steps, Luck(number))
        for state, turn, moves in steps:
            _check_purity(shown, state, moves)
            if not isinstance(turn, Chance):
                for seat in range(game.seats):
                    views = seen.setdefault((number % game.presentations, seat), _Views(shown, seat))
                    views.check(state, luck)
                for seat, kind in turn.items():
                    _check_moves(kind, moves[seat], read_back)
        _check_environment(shown, number, steps)
    _check_parameters_are_told(game)
    _check_pettingzoo(game)


def _check_payoffs(game: Game[Any, Any], end: Any) -> None:
    payoffs, (low, high) = list(game.payoffs(end)), game.bounds
    slack = 1e-9 * max(abs(low), abs(high))
    _require(len(payoffs) == game.seats, f"there must be a payoff for each seat, not {payoffs}")
    _require(
        all(low - slack <= payoff <= high + slack for payoff in payoffs),
        f"payoffs must lie within the bounds {game.bounds}, and {payoffs} don't",
    )
    if game.constant_sum is not None:
        _require(
            abs(sum(payoffs) - game.constant_sum) <= slack,
            f"payoffs must add up to the constant sum {game.constant_sum}, and {payoffs} don't",
        )


def _check_purity(game: Game[Any, Any], state: Any, moves: Any) -> None:
    if moves is not None:
        before = copy.deepcopy(state)
        same = game.after(state, moves) == game.after(state, moves)
        _require(state == before, "`after` must not change the state that it is given")
        _require(same, "`after` must give the same state each time; randomness belongs in a Chance turn")


def _check_chance(game: Game[Any, Any], steps: list[Step], luck: Luck) -> None:
    addresses = set()
    for state, turn, outcome in steps:
        if not isinstance(turn, Chance):
            continue
        _require(
            (turn.purpose, turn.index) not in addresses,
            f"two draws for {turn.purpose!r} have the index {turn.index}, so they would always agree",
        )
        addresses.add((turn.purpose, turn.index))
        if callable(turn.outcomes):
            others = [turn.draw(luck) for _ in range(4)]
        else:
            total = math.fsum(probability for _, probability in turn.outcomes)
            _require(math.isclose(total, 1), f"the probabilities of {turn.purpose!r} add up to {total}")
            others = [other for other, probability in turn.outcomes[:12] if probability]
        for other, seat in itertools.product(others, turn.hidden_from):
            one, two = (_knowledge(game, game.after(state, drawn), seat) for drawn in (outcome, other))
            _require(one == two, f"seat {seat} learns the outcome of {turn.purpose!r}, which is hidden from it")


def _knowledge(game: Game[Any, Any], state: Any, seat: int) -> tuple[Any, ...]:
    view = game.view(state, seat)
    return view.facts, view.asked, game.payoffs(state)[seat]


class _Views:
    """The views that one seat has had so far. Its words and its tensor must tell apart the very same states."""

    def __init__(self, game: Game[Any, Any], seat: int) -> None:
        self._game, self._seat = game, seat
        self._tensors: dict[str, bytes] = {}
        self._texts: dict[bytes, str] = {}
        self._asked: dict[Any, MoveKind | None] = {}

    def check(self, state: Any, luck: Luck) -> None:
        game, seat = self._game, self._seat
        view = game.view(state, seat)
        text, tensor = str(view.words), hashlib.blake2b(view.tensor.tobytes(), digest_size=16).digest()
        _require(self._tensors.setdefault(text, tensor) == tensor, f"the tensor says more than the words {text!r}")
        _require(self._texts.setdefault(tensor, text) == text, f"the words {text!r} say more than the tensor")
        if view.asked is None:
            return
        _require(
            self._asked.setdefault(view.facts, view.asked) == view.asked,
            f"the legal moves of seat {seat} depend on something that it doesn't know",
        )
        if type(game).sample is not Game.sample and (len(self._asked) <= _SAMPLED or luck.random() < 0.1):
            _require(game.view(view.sample(luck), seat) == view, "a sampled state must give the view that it came from")


def _check_moves(kind: MoveKind, made: Any, read_back: Mapping[Any, list[MoveKind]]) -> None:
    """Check that each move is read as it was written. `read_back` has for each the kinds in which it already was."""
    for move in {made, *(kind.options or ())}:
        if kind in read_back[move]:
            continue
        read_back[move].append(kind)
        try:
            again = kind.read(kind.write(move) + "\n"), kind.named(kind.name(move))
        except IllegalMoveError as error:
            raise AssertionError(f"the legal move {kind.write(move)} can't be read back: {error}") from None
        _require(again == (move, move), f"the move {kind.write(move)} is read back as another")


def _check_environment(game: Game[Any, Any], number: int, steps: list[Step]) -> None:
    """Check that the environment plays the same match, hides simultaneous moves, pays in full, and then stops."""
    environment = Environment(game)
    environment.reset(0, {"deal": number})
    paid = dict.fromkeys(environment.agents, 0.0)

    def seen() -> list[Any]:
        return [(entry["text"], np.array(entry["observation"]).tobytes()) for entry in map(environment.observe, paid)]

    for _, turn, moves in steps[:-1]:
        if isinstance(turn, Chance):
            continue
        before = seen() if len(moves) > 1 else None
        for at, move in enumerate(moves.values()):
            _require(not at or seen() == before, "a seat's view must not change before all have moved")
            environment.step(move)
            paid = {agent: total + environment.rewards[agent] for agent, total in paid.items()}
    end = steps[-1].state
    _require(environment.position == end, "the same moves and luck must lead to the same state")
    _require(
        all(math.isclose(a, b, abs_tol=1e-9) for a, b in zip(paid.values(), game.payoffs(end), strict=True)),
        "rewards must add up to the payoffs",
    )
    with contextlib.suppress(IllegalMoveError):
        environment.step(0)
        raise AssertionError("a move after the end must be an error")


def _check_parameters_are_told(game: Game[Any, Any]) -> None:
    """Check that a parameter that changes the payoffs also changes the words."""
    matches = [list(random_match(game, Deal(1, number))) for number in range(8)]
    for name, other in _neighbours(game):
        for steps in matches:
            with contextlib.suppress(ValueError, LookupError):
                (said, paid), (other_said, other_paid) = _replayed(game, steps), _replayed(other, steps)
                _require(paid == other_paid or said != other_said, f"{name} changes the payoffs, but not the words")


def _neighbours(game: Game[Any, Any]) -> Iterator[tuple[str, Game[Any, Any]]]:
    for name, value in game.model_dump(by_alias=True).items():
        if type(value) in (int, float) and name not in game.withheld:
            for changed in (value + 1, value - 1, value + 0.25, value / 2):
                with contextlib.suppress(InputError):
                    yield name, build_game(type(game), {**game.parameters(), name: changed}, Sources())


def _replayed(game: Game[Any, Any], steps: list[Step]) -> tuple[list[str], list[float]]:
    """The rules that the seats were told, and what they were paid. Raises if the moves don't fit."""
    state, said = game.start(), []
    for _, was, moves in steps[:-1]:
        turn = game.turn(state)
        if _movers(turn) != _movers(was):
            raise IllegalMoveError("it is another's turn here")
        if isinstance(turn, Mapping):
            said += [game.view(state, seat).words.rules + kind.describe(game.phrasebook) for seat, kind in turn.items()]
            moves = {seat: kind.check(moves[seat]) for seat, kind in turn.items()}
        state = game.after(state, moves)
    return said, list(game.payoffs(state))


def _movers(turn: Turn) -> str | list[int]:
    return turn.purpose if isinstance(turn, Chance) else list(turn)


def _check_pettingzoo(game: Game[Any, Any]) -> None:
    from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They advise against dictionaries of observations, which text needs.
        api_test(Environment(game), num_cycles=50)
        seed_test(lambda: Environment(game), num_cycles=50)
        if game.simultaneous:
            parallel_api_test(parallel(Environment(game)), num_cycles=50)
            parallel_seed_test(lambda: parallel(Environment(game)), num_cycles=50)
