"""A matrix game on show: its table with the cell that was played, and the rounds so far."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from arena.games.matrix.repeated import RepeatedGame, SeatHistory
from arena.games.matrix.table import PayoffTable, Profile
from arena.plugins.scene import Scene, StoredScene, StoredTurn, speech
from arena.record.design import Condition
from arena.record.stored_formats import matrix_of
from arena.reporting.pictures import (
    GridPart,
    HistoryCell,
    HistoryPart,
    LogLine,
    Picture,
    ScenePart,
    TextPart,
    plain_tone,
)
from arena.reporting.text import plain

_TABLED_SEATS = range(2, 5)
_SHOWN_MOVES = 7  # Of a larger table, only the part around the cell that was played.

Labels = Mapping[int, str]  # A seat's moves with their labels, in the order in which they are listed.


class PayoffGrid:
    """A game's table, in which the viewer picks the row. With more than two seats, the later ones' moves are fixed."""

    def __init__(self, table: PayoffTable, labels: Sequence[Labels], names: Sequence[str], title: str) -> None:
        self._table, self._labels, self._names, self._title = table, labels, names, title
        self._drawn: dict[tuple[Profile | None, tuple[int, ...], int], GridPart] = {}

    def parts(self, played: Profile | None, places: tuple[int, ...], viewer: int) -> tuple[ScenePart, ...]:
        """`places` are those of the table's seats, and `viewer` is one of these seats."""
        if self._table.seats not in _TABLED_SEATS:
            moves = (
                f"{self._names[at]}: {', '.join(own.values())}" for at, own in zip(places, self._labels, strict=True)
            )
            return (TextPart("The moves", "\n".join(moves)),)
        if (played, places, viewer) not in self._drawn:
            self._drawn[played, places, viewer] = self._draw(played, places, viewer)
        return (self._drawn[played, places, viewer],)

    def _draw(self, played: Profile | None, places: tuple[int, ...], viewer: int) -> GridPart:
        seats = [viewer, *(seat for seat in range(self._table.seats) if seat != viewer)]
        profile = played or tuple(next(iter(labels)) for labels in self._labels)
        rows, columns = (_around([*self._labels[seat]], profile[seat]) for seat in seats[:2])
        table = self._table.floats.transpose(*seats[2:], *seats[:2], -1)[tuple(profile[seat] for seat in seats[2:])]
        fixed = [f"{self._names[places[seat]]} plays {self._labels[seat][profile[seat]]}" for seat in seats[2:]]
        title = f"{self._title}, if {' and '.join(fixed)}" if fixed else self._title
        return GridPart(
            title if table.shape[:2] == (len(rows), len(columns)) else f"{title}: part of the table",
            tuple(self._labels[viewer][move] for move in rows),
            tuple(self._labels[seats[1]][move] for move in columns),
            tuple(
                tuple(tuple(map(plain, cell)) for cell in row) for row in table[rows][:, columns][..., seats].tolist()
            ),
            tuple(places[seat] for seat in seats),
            (rows.index(played[viewer]), columns.index(played[seats[1]])) if played else None,
        )


def _around(moves: Sequence[int], played: int) -> Sequence[int]:
    start = max(0, min(moves.index(played) - _SHOWN_MOVES // 2, len(moves) - _SHOWN_MOVES))
    return moves[start : start + _SHOWN_MOVES]


def tone_of(labels: Labels, move: int) -> int:
    """It goes by the label alone, as the order of a game's own moves would give their names away."""
    return plain_tone(sorted(labels.values()).index(labels[move]))


class _Rounds:
    """The pictures of one viewer, under the labels that it knows."""

    def __init__(self, game: RepeatedGame, labels: Sequence[Labels], names: Sequence[str], viewer: int) -> None:
        self._table, self._labels, self._names, self._viewer = game.table, labels, names, viewer
        self._grid = PayoffGrid(game.table, labels, names, f"Payoffs in {game.unit}")
        self._totals = [0.0] * game.seats
        self._history: tuple[HistoryPart, ...] = ()
        self.count = 0

    def opening(self) -> Picture:
        return Picture("", self._parts(None))

    def talk(self, messages: Sequence[str]) -> Picture:
        lines = tuple(speech(seat, text) for seat, text in enumerate(messages))
        return Picture(f"Round {self.count + 1}", self._parts(None), lines)

    def play(self, chosen: Mapping[int, int], played: Profile) -> Picture:
        """`chosen` has what seats meant to play, as far as the viewer knows."""
        self.count += 1
        cells, lines = [], []
        for seat, (move, payoff) in enumerate(zip(played, self._table.floats[played].tolist(), strict=True)):
            labels, paid = self._labels[seat], plain(payoff)
            self._totals[seat] += payoff
            cells.append(HistoryCell(seat, labels[move], paid, tone_of(labels, move), plain(self._totals[seat])))
            meant = chosen.get(seat, move)
            does = "plays" if meant == move else f"chooses {labels[meant]}, but noise makes it"
            lines.append(LogLine(f"{self._names[seat]} {does} {labels[move]} and gets {paid}.", seat))
        self._history = (HistoryPart("Moves and payoffs, by round", self.count, tuple(cells)),)
        return Picture(f"Round {self.count}", self._parts(played), tuple(lines))

    def _parts(self, played: Profile | None) -> tuple[ScenePart, ...]:
        return *self._grid.parts(played, tuple(range(len(self._names))), self._viewer), *self._history


class MatrixScene(Scene[RepeatedGame]):
    games = RepeatedGame

    def __init__(self, game: RepeatedGame) -> None:
        super().__init__(game)
        self._rounds: _Rounds | None = None

    def for_seat(self, facts: SeatHistory) -> list[Picture]:
        if self._rounds is None:
            choices = self.game.framing.choices
            labels = [{move: choice.shown[move] for move in choice.legal} for choice in choices]
            self._rounds = _Rounds(self.game, labels, self.names, facts.seat)
            return [self._rounds.opening()]
        if len(facts.played) == self._rounds.count:
            return [self._rounds.talk(facts.messages[-1])]
        return [self._rounds.play({facts.seat: facts.chosen[-1]}, facts.played[-1])]


class StoredMatrixScene(StoredScene):
    """A record keeps every matrix game's table, also of a user's class and of imported play."""

    fits_one_seat = False

    def __init__(self, game: RepeatedGame) -> None:
        self._game = game

    @classmethod
    def of(cls, condition: Condition) -> Self | None:
        game = matrix_of(condition)
        return cls(game) if game and not condition.game.get("own_rules") else None

    def pictures(self, turns: Sequence[StoredTurn], names: Sequence[str]) -> Iterator[Picture]:
        actions = self._game.table.actions
        rounds = _Rounds(self._game, [dict(enumerate(labels)) for labels in actions], names, 0)
        yield rounds.opening()
        for turn in turns:
            if isinstance(turn.moves[0]["action"], str):
                yield rounds.talk([move["action"] for move in turn.moves])
            else:
                played = tuple(labels.index(name) for labels, name in zip(actions, turn.played, strict=True))
                yield rounds.play({move["seat"]: move["action"] for move in turn.moves}, played)
