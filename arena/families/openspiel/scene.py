"""A game of OpenSpiel on show: its board, piles or dice where we know them, and otherwise OpenSpiel's own drawing."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Any

from arena.games.openspiel.game import OpenSpielFacts, OpenSpielGame, OpenSpielState
from arena.plugins.scene import Scene
from arena.reporting.pictures import (
    BarsPart,
    BoardPart,
    CardHand,
    CardsPart,
    LogLine,
    Picture,
    SceneLevel,
    ScenePart,
    Square,
    TextPart,
    bar,
)

_MARKS = {"tic_tac_toe": "XO", "connect_four": "XO", "breakthrough": "BW"}  # Each seat's pieces.
_CHESSMEN = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))


class OpenSpielScene(Scene[OpenSpielGame]):
    games = OpenSpielGame
    has_true_names = False

    def __init__(self, game: OpenSpielGame) -> None:
        super().__init__(game)
        self._state = game.start()
        self._rows: Sequence[str] = ()  # Of the board that was drawn last.

    def seat_names(self) -> Sequence[str]:
        """Without a dialect, the game's words count players from 0."""
        if self.game.name == "chess":
            return "Black", "White"
        if self.game.dialect.game:
            return super().seat_names()
        return [f"Player {seat}" for seat in range(self.game.seats)]

    def for_seat(self, facts: OpenSpielFacts) -> list[Picture]:
        if self.game.is_open:
            return [self._after(facts.past)]
        (picture,) = super().for_seat(facts)
        if self.game.name == "liars_dice":
            own = facts.past[-1].split()[0]
            dice = [own if seat == facts.seat else " " * len(own) for seat in range(self.game.seats)]
            return [picture._replace(parts=(self._dice(dice),))]
        return [picture]

    def for_everything(self, state: OpenSpielState) -> list[Picture]:
        return [self._after(state.moves)]

    def _after(self, moves: Sequence[Any]) -> Picture:
        """The picture after these moves, chance's among them."""
        lines: list[LogLine] = []
        for move in moves[len(self._state.moves) :]:
            lines += self._lines(self._state.inner, move)
            self._state = self.game.after(self._state, move)
        if self._state.inner.is_terminal() and self.game.has_winners:
            lead = self.game.payoffs(self._state)[0]
            lines.append(LogLine(f"{self.names[lead < 0]} wins." if lead else "It is a draw.", is_decisive=True))
        return Picture("", (self._position(self._state.inner),), tuple(lines))

    def _lines(self, before: Any, move: Any) -> Iterator[LogLine]:
        dialect = self.game.dialect
        if before.is_chance_node():
            yield LogLine(dialect.event(before, move, 0))
            return
        for seat, action in enumerate(move) if isinstance(move, tuple) else [(before.current_player(), move)]:
            if action >= 0:
                label = dialect.labels[action] if dialect.game else before.action_to_string(seat, action)
                yield LogLine(f"{self.names[seat]}: {label}.", seat)

    def _position(self, state: Any) -> ScenePart:
        name, text = self.game.name, str(state)
        if name in _MARKS:
            return self._marked_board(text.upper().split(), _MARKS[name])
        match name:
            case "chess":
                rows = re.sub(r"\d", lambda gap: "." * int(gap[0]), text.split()[0]).split("/")
                return self._board("The board", rows, "87654321", ascii_lowercase, "")
            case "nim":
                sizes = [*map(int, text.split()[1:])]
                piles = (CardHand(f"Pile {at}", (), "┃" * size or "empty") for at, size in enumerate(sizes, 1))
                return CardsPart("Sticks left", tuple(piles))
            case "pig":
                *scores, total = map(int, re.findall(r"\d+", text)[:3])
                bars = [*map(bar, self.names, (0, 1), scores), bar("This turn", None, total)]
                return BarsPart(
                    "Scores", tuple(bars), 0, (SceneLevel("To win", self.game.dialect.settings["winscore"]),)
                )
            case "liars_dice":
                return self._dice(text.split()[:2])
        return TextPart("The position", text.rstrip(), is_fixed_width=True)

    def _dice(self, by_seat: Sequence[str]) -> CardsPart:
        """A space stands for a die that the viewer can't see."""
        hands = (CardHand(self.names[at], tuple(map(str.strip, dice)), "", at) for at, dice in enumerate(by_seat))
        return CardsPart("The dice", tuple(hands))

    def _marked_board(self, rows: Sequence[str], marks: str) -> BoardPart:
        title = ", ".join(f"{name} is {mark}" for name, mark in zip(self.names, marks, strict=True))
        numbers = [str(number + 1) for number in range(max(len(rows), len(rows[0])))]
        if self.game.name == "breakthrough":  # OpenSpiel writes the coordinates beside and below it.
            return self._board(title, [row[1:] for row in rows[:-1]], [row[0] for row in rows], rows[-1].lower(), marks)
        return self._board(
            title, rows, numbers if self.game.name == "tic_tac_toe" else [""] * len(rows), numbers, marks
        )

    def _board(self, title: str, rows: Sequence[str], left: Sequence[str], top: Sequence[str], marks: str) -> BoardPart:
        """`rows` have a letter for each piece and a dot for each empty square. Without `marks`, they are chessmen."""

        def square(piece: str, earlier: str) -> Square:
            if piece == ".":
                return Square(is_changed=piece != earlier)
            if marks:
                return Square(piece, marks.index(piece), piece != earlier)
            return Square(_CHESSMEN[piece.lower()], int(piece.isupper()), piece != earlier)

        squares = tuple(tuple(map(square, row, old)) for row, old in zip(rows, self._rows or rows, strict=True))
        self._rows = rows
        return BoardPart(title, tuple(left[: len(rows)]), tuple(top[: len(rows[0])]), squares)
