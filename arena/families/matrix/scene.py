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

_SHOWN_MOVES = 7  # Of a larger table, only the part around the cell that was played.

Labels = Mapping[int, str]  # A seat's moves with their labels, in the order in which they are listed.


class PayoffGrid:
    """The table of a game for two, in which the viewer picks the row."""

    def __init__(self, table: PayoffTable, labels: Sequence[Labels], title: str = "Payoffs") -> None:
        self._table, self._labels, self._title = table, labels, title
        self._drawn: dict[tuple[Profile | None, tuple[int, ...], int], GridPart] = {}

    def part(self, played: Profile | None, places: tuple[int, ...] = (0, 1), viewer: int = 0) -> GridPart:
        """`places` are those of the table's two seats, and `viewer` is one of these seats."""
        if (played, places, viewer) not in self._drawn:
            self._drawn[played, places, viewer] = self._draw(played, places, viewer)
        return self._drawn[played, places, viewer]

    def _draw(self, played: Profile | None, places: tuple[int, ...], viewer: int) -> GridPart:
        seats = (viewer, 1 - viewer)
        rows, columns = (_around([*self._labels[seat]], played[seat] if played else None) for seat in seats)
        payoffs = self._table.floats.transpose(*seats, 2)[rows][:, columns][..., seats].tolist()
        is_whole = len(rows) * len(columns) == len(self._table.cells)
        return GridPart(
            self._title if is_whole else f"{self._title}: part of the table",
            tuple(self._labels[viewer][move] for move in rows),
            tuple(self._labels[1 - viewer][move] for move in columns),
            tuple(tuple(tuple(map(plain, cell)) for cell in row) for row in payoffs),
            (places[viewer], places[1 - viewer]),
            (rows.index(played[viewer]), columns.index(played[1 - viewer])) if played else None,
        )


def _around(moves: Sequence[int], played: int | None) -> Sequence[int]:
    middle = 0 if played is None else moves.index(played)
    start = max(0, min(middle - _SHOWN_MOVES // 2, len(moves) - _SHOWN_MOVES))
    return moves[start : start + _SHOWN_MOVES]


def tone_of(labels: Labels, move: int) -> int:
    """It goes by the label alone, as the order of a game's own moves would give their names away."""
    return plain_tone(sorted(labels.values()).index(labels[move]))


class _Rounds:
    """The pictures of one viewer, under the labels that it knows."""

    def __init__(self, game: RepeatedGame, labels: Sequence[Labels], names: Sequence[str], viewer: int) -> None:
        self._table, self._labels, self._names, self._viewer = game.table, labels, names, viewer
        self._grid = PayoffGrid(game.table, labels, f"Payoffs in {game.unit}") if game.seats == 2 else None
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
        if self._grid:
            return self._grid.part(played, viewer=self._viewer), *self._history
        options = (f"{name}: {', '.join(own.values())}" for name, own in zip(self._names, self._labels, strict=True))
        return self._history or (TextPart("The moves", "\n".join(options)),)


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
