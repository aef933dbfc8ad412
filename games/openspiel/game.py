"""The one adapter from OpenSpiel's turn-based and simultaneous games to our rules."""

import functools
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.labels import label_key
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind
from arena.games.narration.telling import Remembered, digest
from arena.games.openspiel import library
from arena.games.openspiel.dialect import Dialect, DialectChoice
from arena.games.openspiel.dialects import dialect_of
from arena.games.rules import Chance, Game, Turn, Words

_NUMBERS = 64
_SEARCHED = 20_000  # States, to find one that fits a view.


class OpenSpielState(NamedTuple):
    """A state, around OpenSpiel's own (`inner`), which is never changed."""

    moves: tuple[Any, ...]  # Chance's too. Those that are made at once form a tuple.
    trails: tuple[tuple[str, ...], ...]  # By seat: each thing that it has been shown, if something is hidden.
    draws: int
    inner: Any
    game: "OpenSpielGame"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OpenSpielState) and self.moves == other.moves

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self.game.state_after, (self.moves,)


class OpenSpielFacts(NamedTuple):
    """A seat's facts: all the moves if nothing is hidden, and otherwise its trail."""

    seat: int
    past: tuple[Any, ...]
    legal: tuple[int, ...]
    payoff: float | None  # Once it is over.


class OpenSpielGame(Game[OpenSpielState, OpenSpielFacts]):
    """A game of OpenSpiel, by its `name` and `settings` there. Its `dialect` puts it into words."""

    name: str
    settings: dict[str, Any] = {}
    rules: str | None = Field(None, max_length=20_000, description="The rules in words, in place of ours.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.dialect.check()
        return self

    @staticmethod
    def fields_for(title: str, parameters: Mapping[str, object]) -> dict[str, object]:
        """The fields, still to be validated, of the game that has this `title` and these `parameters`."""
        settings = {key: value for key, value in parameters.items() if key != "rules"}
        return {"name": title.removeprefix(library.PREFIX), "settings": settings, "rules": parameters.get("rules")}

    def __getstate__(self) -> dict[Any, Any]:
        """The fields without what is cached, as OpenSpiel's objects don't all survive pickling."""
        state = super().__getstate__()
        kept = {*type(self).model_fields, "presentation"}
        return state | {"__dict__": {key: value for key, value in vars(self).items() if key in kept}}

    @functools.cached_property
    def inner(self) -> Any:
        return library.load(self.name, self.settings)

    @functools.cached_property
    def dialect(self) -> Dialect:
        return dialect_of(self.name)(self.inner)

    @functools.cached_property
    def is_open(self) -> bool:
        """Whether every seat knows every past move."""
        imperfect = library.pyspiel().GameType.Information.IMPERFECT_INFORMATION
        return bool(self.inner.get_type().information != imperfect and not self.dialect.hides)

    @functools.cached_property
    def takes_turns(self) -> bool:
        return bool(self.inner.get_type().dynamics == library.pyspiel().GameType.Dynamics.SEQUENTIAL)

    def parameters(self) -> dict[str, JsonValue]:
        """The parameters as a user gives them."""
        return self.settings | ({} if self.rules is None else {"rules": self.rules})

    @property
    def title(self) -> str:
        return library.PREFIX + self.name

    @property
    def seats(self) -> int:
        return int(self.inner.num_players())

    @property
    def bounds(self) -> tuple[float, float]:
        return self.dialect.bounds

    @property
    def constant_sum(self) -> float | None:
        total: float | None = self.inner.utility_sum()
        return total

    @property
    def has_winners(self) -> bool:
        return self.seats == 2 and self.constant_sum == 0 and self.bounds == (-1, 1)

    @property
    def presentations(self) -> int:
        return 2

    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        return {"move": self._widest}

    @functools.cached_property
    def _widest(self) -> Choice:
        return Choice.widest(self.dialect.labels)

    def is_steady(self, facts: OpenSpielFacts, seat: int) -> bool:
        return False

    def start(self) -> OpenSpielState:
        return self._start

    @functools.cached_property
    def _start(self) -> OpenSpielState:
        return self._node((), () if self.is_open else ((),) * self.seats, 0, self.inner.new_initial_state())

    def _node(
        self, moves: tuple[Any, ...], trails: Sequence[tuple[str, ...]], draws: int, inner: Any
    ) -> OpenSpielState:
        shown = [(self.dialect.known(inner, seat),) for seat in range(len(trails))]
        longer = tuple(old if old[-1:] == new else old + new for old, new in zip(trails, shown, strict=True))
        return OpenSpielState(moves, longer, draws, inner, self)

    def turn(self, state: OpenSpielState) -> Turn:
        inner = state.inner
        if inner.is_chance_node():
            return Chance("chance", inner.chance_outcomes(), state.draws)
        return {seat: self._choice(inner, seat, legal) for seat in range(self.seats) if (legal := _legal(inner, seat))}

    def _choice(self, inner: Any, seat: int, legal: tuple[int, ...]) -> Choice:
        labels, order = self.dialect.labels, legal[::-1] if self.presentation else legal
        if self.dialect.game:
            return self._dialect_choice(order)
        shown, names = list(labels), {move: " ".join(inner.action_to_string(seat, move).split()) for move in legal}
        counts = Counter(map(label_key, names.values()))
        for move, name in names.items():
            shown[move] = name if name and counts[label_key(name)] == 1 else f"{name} (move {move})".lstrip()
        return Choice(labels, shown, order)

    @functools.cached_property
    def _dialect_choice(self) -> Remembered[Choice]:
        return Remembered(functools.partial(DialectChoice, self.dialect.labels, (), dialect=self.dialect))

    def after(self, state: OpenSpielState, moves: Any) -> OpenSpielState:
        if not isinstance(moves, Mapping):
            return self._next(state, moves)
        if not state.inner.is_simultaneous_node():
            return self._next(state, *moves.values())
        return self._next(state, tuple(moves.get(seat, library.pyspiel().INVALID_ACTION) for seat in range(self.seats)))

    def _next(self, state: OpenSpielState, move: Any) -> OpenSpielState:
        inner = state.inner.clone()
        _apply(inner, move)
        return self._node((*state.moves, move), state.trails, state.draws + state.inner.is_chance_node(), inner)

    def state_after(self, moves: Sequence[Any]) -> OpenSpielState:
        """The state that these moves lead to, chance's among them."""
        return functools.reduce(self._next, moves, self.start())

    def payoffs(self, state: OpenSpielState) -> Sequence[float]:
        return list(state.inner.returns()) if state.inner.is_terminal() else [0.0] * self.seats

    def forfeit(self, state: OpenSpielState, seats: Sequence[int]) -> Sequence[float]:
        """The least for whoever gives up, and for a single rival all that it stood to win from them."""
        low, high = self.bounds
        others = high if self.seats == 2 and self.constant_sum is not None else max(low, min(0, high))
        return [low if seat in seats else others for seat in range(self.seats)]

    def round(self, state: OpenSpielState) -> int:
        return len(state.moves) - state.draws + 1

    def position(self, state: OpenSpielState) -> Hashable | None:
        return (str(state.inner), state.inner.current_player()) if self.dialect.is_small else None

    def facts(self, state: OpenSpielState, seat: int) -> OpenSpielFacts:
        inner = state.inner
        payoff = inner.player_return(seat) if inner.is_terminal() else None
        return OpenSpielFacts(seat, state.moves if self.is_open else state.trails[seat], _legal(inner, seat), payoff)

    def words(self, facts: OpenSpielFacts) -> Words:
        seat, dialect = facts.seat, self.dialect
        if self.is_open:
            events, inner = list[str](), self.inner.new_initial_state()
            for move in facts.past:
                events.append(dialect.event(inner, move, seat))
                _apply(inner, move)
            situation = dialect.situation(inner, seat)
        else:
            (*events,), situation = dialect.recalled(facts.past, seat)
        ending = "What is your move?" if facts.legal else ""
        if facts.payoff is not None:
            ending = f"The game is over, and you got {number(facts.payoff)}."
        rules = dialect.rules(seat) if self.rules is None else f"{self.rules}\n{dialect.introduced(seat)}"
        return Words(rules, events, "\n".join(filter(None, [situation, ending])))

    def tensor(self, facts: OpenSpielFacts) -> NDArray[np.float32]:
        """The seat, a digest of the words, and OpenSpiel's tensor or, if anything is hidden, the words' numbers."""
        has_tensor = self.is_open and self.inner.get_type().provides_observation_tensor
        inner = self.sample(facts, Luck(0)).inner if has_tensor else None
        words = self.words(facts)
        numbers = np.zeros(self.inner.observation_tensor_size() if has_tensor else _NUMBERS)
        if inner is None:
            written = re.findall(r"-?\d{1,7}", f"{' '.join(words.events)} {words.question}")[-_NUMBERS:]
            numbers[: len(written)] = written
        elif not inner.is_chance_node():
            numbers[:] = inner.observation_tensor(facts.seat)
        return np.array([facts.seat, *digest(str(words).encode(errors="replace")), *numbers], np.float32)

    def caption(self, facts: OpenSpielFacts) -> str:
        words = self.words(facts)
        return f"after: {' '.join(words.events)}" if words.events else " ".join(words.question.split())

    def sample(self, facts: OpenSpielFacts, luck: Luck) -> OpenSpielState:
        """A state that fits, from a random search that drops any line of play in which the seat sees otherwise."""
        if self.is_open:
            return self.state_after(facts.past)
        lines = [iter([self.start()])]
        for _ in range(_SEARCHED):
            if not lines:
                break
            state = next(lines[-1], None)
            if state is None:
                lines.pop()
            elif (trail := state.trails[facts.seat]) == facts.past[: len(trail)]:
                if self.facts(state, facts.seat) == facts:
                    return state
                lines.append(self._following(state, luck))
        raise InputError(f"too much of {self.title} is hidden to find a state that fits a view")

    def _following(self, state: OpenSpielState, luck: Luck) -> Iterator[OpenSpielState]:
        inner = state.inner
        if inner.is_simultaneous_node():
            for _ in range(min(1000, 4 * len(inner.legal_actions()))):
                moves = {seat: luck.choice(legal) for seat in range(self.seats) if (legal := _legal(inner, seat))}
                yield self.after(state, moves)
        else:
            odds = inner.chance_outcomes() if inner.is_chance_node() else [(move, 1) for move in inner.legal_actions()]
            for move, _ in sorted(odds, key=lambda pair: -(luck.random() ** (1 / max(pair[1], 1e-9)))):
                yield self._next(state, move)


def _legal(inner: Any, seat: int) -> tuple[int, ...]:
    moving = inner.is_simultaneous_node() or inner.current_player() == seat
    return tuple(inner.legal_actions(seat)) if moving else ()


def _apply(inner: Any, move: int | tuple[int, ...]) -> None:
    (inner.apply_actions if isinstance(move, tuple) else inner.apply_action)(move)
