"""A matrix game under a mechanism: its table with the cell that was played, and the proposals or the rounds."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import ClassVar, TypeVar

from arena.families.matrix.scene import PayoffGrid, tone_of
from arena.families.narration.scene import Heard, NarratedScene
from arena.games.cooperation.institution import Institution, Meeting
from arena.games.cooperation.recurring import Recurring
from arena.games.cooperation.voting import Voted
from arena.reporting.pictures import HistoryCell, HistoryPart, LogLine, ScenePart, Tile, TilesPart
from arena.reporting.text import plain

Mechanism = TypeVar("Mechanism", bound=Institution)


class InstitutionScene(NarratedScene[Mechanism]):
    games: ClassVar[type] = Institution
    has_true_names = True
    shows_points = False

    def __init__(self, game: Mechanism) -> None:
        super().__init__(game)
        self.meeting: Meeting = ()  # The latest that is on show.
        self._result: tuple[TilesPart, ...] = ()

    @property
    def labels(self) -> dict[int, str]:
        """The game's words use the labels that seats see, so whoever sees everything gets both."""
        choice = self.game.choice
        if self.place is not None or choice.shown == choice.labels:
            return {move: choice.shown[move] for move in choice.legal}
        return {move: f"{name} ({choice.shown[move]})" for move, name in enumerate(choice.labels)}

    def hear(self, event: Heard) -> Iterable[LogLine]:
        if event.kind != "result":
            return self.told(event)
        self.meeting, labels = tuple((place, move) for place, (move, _) in event.what), self.labels
        outcomes = [(place, move, plain(float(Fraction(paid)))) for place, (move, paid) in event.what]
        tiles = (
            Tile(self.names[place], place, labels[move], f"gets {paid}", tone_of(labels, move))
            for place, move, paid in outcomes
        )
        self._result = (TilesPart("The outcome", tuple(tiles)),)
        return [self.played(*outcome) for outcome in outcomes]

    def first_group(self, place: int) -> tuple[int, ...]:
        """Who plays in the first round with a place, itself included."""
        return tuple(range(self.game.seats))

    def played(self, place: int, move: int, paid: str) -> LogLine:
        return LogLine(f"{self.names[place]} plays {self.labels[move]} and gets {paid}.", place)

    def parts(self) -> Iterator[ScenePart]:
        size, viewer = self.game.table.seats, self.place or 0
        grid = PayoffGrid(self.game.table, [self.labels] * size, self.names, "Payoffs of the game itself")
        places, moves = zip(*self.meeting, strict=True) if self.meeting else (self.first_group(viewer), None)
        yield from grid.parts(moves, places, places.index(viewer))
        yield from self._result


class VotedScene(InstitutionScene[Voted]):
    games = Voted

    def __init__(self, game: Voted) -> None:
        super().__init__(game)
        self._proposals: dict[int, tuple[int, ...]] = {}
        self._chosen: tuple[int, ...] | None = None

    def hear(self, event: Heard) -> Iterable[LogLine]:
        if event.kind == "proposal":
            self._proposals[event.who] = event.what
        elif event.kind == "chosen":
            self._chosen = event.what
            return [line._replace(is_decisive=True) for line in self.told(event)]
        return super().hear(event)

    def parts(self) -> Iterator[ScenePart]:
        yield from super().parts()
        tiles = []
        for place, proposal in self._proposals.items():
            is_chosen, text = proposal == self._chosen, self.game.described(proposal)
            tiles.append(Tile(self.names[place], place, "picked" if is_chosen else "", text, is_marked=is_chosen))
        if tiles:
            yield TilesPart(f"Proposals for the {self.game.id}", tuple(tiles))


class RecurringScene(InstitutionScene[Recurring]):
    """A seat learns how a round went only as the next begins, from its own record."""

    games = Recurring
    openers = frozenset()

    def __init__(self, game: Recurring) -> None:
        super().__init__(game)
        self._round = 0
        self._groups: Sequence[Sequence[int]] = [range(game.seats)]
        self._history: tuple[HistoryPart, ...] = ()
        self._partners: Sequence[int] = ()
        self._records: dict[int, dict[int, int]] = {}  # By place and round: the moves that a seat is now shown.

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, _, what, _ = event
        if self.place is None:
            if kind == "groups":
                self._groups = what
            elif kind == "move":
                return self._show([tuple(what[place] for place in group) for group in self._groups])
        elif kind in ("round", "end"):
            self._partners, self._records = (), {}
        elif kind == "partners":
            self._partners = what
        elif kind == "met":
            number, meeting = what[0], tuple((place, move) for place, (move, _) in what[1])
            for place, move in meeting:
                self._records.setdefault(place, {})[number] = move
            if number > self._round and self.place in dict(meeting):
                return self._show([meeting])
        return ()

    def parts(self) -> Iterator[ScenePart]:
        yield from super().parts()
        yield from self._history
        labels, tiles = self.labels, []
        for place in self._partners:
            record = ", ".join(labels[move] for _, move in sorted(self._records.get(place, {}).items()))
            tiles.append(Tile(self.names[place], place, text=f"last played {record}" if record else "no record yet"))
        if tiles:
            yield TilesPart("In the next round, it meets", tuple(tiles))

    def first_group(self, place: int) -> tuple[int, ...]:
        if self._partners:
            return tuple(sorted([place, *self._partners]))
        return tuple(next(group for group in self._groups if place in group))

    def _show(self, meetings: Sequence[Meeting]) -> list[LogLine]:
        self._round += 1
        self.caption, self.meeting = f"Round {self._round}", meetings[0]
        labels, cells, lines = self.labels, [], []
        for meeting in meetings:
            if len(meeting) < self.game.seats:
                lines.append(LogLine(f"{' and '.join(self.names[place] for place, _ in meeting)} meet."))
            payoffs = self.game.table.floats[tuple(move for _, move in meeting)].tolist()
            for (place, move), paid in zip(meeting, map(plain, payoffs), strict=True):
                cells.append(HistoryCell(place, labels[move], paid, tone_of(labels, move)))
                lines.append(self.played(place, move, paid))
        self._history = (HistoryPart("Moves and payoffs, by round", self._round, tuple(cells)),)
        return lines
