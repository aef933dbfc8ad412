"""The board and dice games of GTBench, in plain words."""

import functools
import math
import re
import string
from collections.abc import Sequence
from typing import Any

from arena.common.errors import InputError
from arena.games.openspiel.dialect import Dialect
from arena.games.registry import discover
from arena.games.text import series

_WIN = "A win pays 1, a loss -1, and a draw 0."
_TAKE = "take {n} from pile {p}"
_GAP = r"[ ,;:]*"


@functools.cache
def dialects() -> dict[str, type[Dialect]]:
    return discover(__package__, Dialect, "game")


def dialect_of(name: str) -> type[Dialect]:
    return dialects().get(name, Dialect)


class _ForTwo(Dialect):
    def introduced(self, seat: int) -> str:
        return f"You move {('first', 'second')[seat]}."

    def check(self) -> None:
        if self.inner.num_players() != 2:
            raise InputError(f"{self.game} is put into words for two players only")


def _board(rows: Sequence[str], left: Sequence[object], top: Sequence[object]) -> str:
    lines = [["", *top], *([name, *row] for name, row in zip(left, rows, strict=True))]
    width = max(len(str(cell)) for line in lines for cell in line)
    return "The board:\n" + "\n".join(" ".join(str(cell).rjust(width) for cell in line) for line in lines)


class TicTacToe(_ForTwo):
    """Three in a row, on a board of nine cells."""

    game = "tic_tac_toe"
    is_small = True
    forms = {
        rf"r(?:ow)?{_GAP}(?P<r>\d){_GAP}(?:and )?c(?:ol(?:umn)?)?{_GAP}(?P<c>\d)": "row {r}, column {c}",
        rf"c(?:ol(?:umn)?)?{_GAP}(?P<c>\d){_GAP}(?:and )?r(?:ow)?{_GAP}(?P<r>\d)": "row {r}, column {c}",
        r"\(?(?P<r>\d) ?, ?(?P<c>\d)\)?": "row {r}, column {c}",
        **{
            rf"(?:the )?{up}[- ]{across}(?: corner| cell| square)?": f"row {r}, column {c}"
            for r, up in enumerate(("(?:top|upper)", "(?:middle|center|centre)", "(?:bottom|lower)"), 1)
            for c, across in enumerate(("left", "(?:middle|center|centre)", "right"), 1)
        },
        r"(?:the )?(?:center|centre|middle)(?: cell| square)?": "row 2, column 2",
    }

    def label(self, move: int) -> str:
        return f"row {move // 3 + 1}, column {move % 3 + 1}"

    def rules(self, seat: int) -> str:
        return (
            "You are playing tic-tac-toe. Two players take turns to mark an empty cell, in a board of three rows and "
            "three columns. Whoever first has three marks in a row, a column or a diagonal wins, and a full board is a "
            f"draw. {_WIN} Your mark is {'XO'[seat]}. {self.introduced(seat)}"
        )

    def situation(self, state: Any, seat: int) -> str:
        return _board(str(state).upper().split(), "123", "123")


class ConnectFour(_ForTwo):
    """Four in a row, with discs that are dropped into columns."""

    game = "connect_four"
    forms = {r"(?:drop (?:it |a disc |my disc )?)?(?:in(?:to)? )?(?:c(?:ol(?:umn)?)? ?)?(?P<c>\d+)": "column {c}"}

    @property
    def is_small(self) -> bool:
        return bool(self.settings["rows"] * self.settings["columns"] <= 16)

    def label(self, move: int) -> str:
        return f"column {move + 1}"

    def rules(self, seat: int) -> str:
        return (
            f"You are playing on an upright board of {self.settings['rows']} rows and {self.settings['columns']} "
            "columns. Two players take turns to drop a disc into a column, where it falls to the lowest free cell. "
            f"Whoever first has {self.settings['x_in_row']} discs in a line, across, down or diagonally, wins, and a "
            f"full board is a draw. {_WIN} Your discs are {'XO'[seat]}. {self.introduced(seat)}"
        )

    def situation(self, state: Any, seat: int) -> str:
        rows = str(state).upper().split()
        return _board(rows, [""] * len(rows), range(1, len(rows[0]) + 1))


class Breakthrough(_ForTwo):
    """A race of pawns to the far side."""

    game = "breakthrough"
    forms = {
        r"(?:move )?(?:from )?(?P<a>[a-z]\d+) ?(?:-+>?|→|to|x|takes|captures|,)? ?(?P<b>[a-z]\d+)\*?": "{a} to {b}"
    }

    def check(self) -> None:
        if self.settings["rows"] > 9 or self.settings["columns"] > 26:
            raise InputError("breakthrough is put into words for at most 9 rows and 26 columns")

    def label(self, move: int) -> str:
        """OpenSpiel numbers a move by its cell, its direction, and whether it captures."""
        rows, columns = self.settings["rows"], self.settings["columns"]
        (row, column), direction = divmod(move // 12, columns), move % 12 // 2
        down, across = 1 if direction < 3 else -1, direction % 3 - 1
        if not (0 <= column + across < columns and 0 <= row + down < rows):
            return f"off the board {move}"
        cells = (f"{string.ascii_lowercase[column + across * at]}{rows - row - down * at}" for at in (0, 1))
        return " to ".join(cells)

    def rules(self, seat: int) -> str:
        rows = self.settings["rows"]
        return (
            f"You are playing Breakthrough, on a board of {rows} rows and {self.settings['columns']} columns. Two "
            "players take turns to move one piece one row forward, straight or diagonally, to an empty cell. A piece "
            "may also capture a piece of the other player, but only diagonally. Whoever reaches the far row, or "
            f"captures all the other pieces, wins. {_WIN} Your pieces are {'BW'[seat]}, and move towards row "
            f"{(1, rows)[seat]}. {self.introduced(seat)}"
        )

    def situation(self, state: Any, seat: int) -> str:
        *rows, letters = str(state).split()
        return _board([row[1:].upper() for row in rows], [row[0] for row in rows], letters)


class Nim(_ForTwo):
    """Take any number of sticks from one pile, and leave the last stick to the other."""

    game = "nim"
    forms = {
        r"(?:take |remove )?(?P<n>\d+) (?:\w+ )?from (?:pile|heap) ?(?P<p>\d+)": _TAKE,
        rf"(?:from )?(?:pile|heap){_GAP}(?P<p>\d+){_GAP}(?:take|remove){_GAP}(?P<n>\d+)(?: sticks?)?": _TAKE,
    }

    @property
    def _piles(self) -> list[int]:
        return [*map(int, self.settings["pile_sizes"].split(";"))]

    @property
    def is_small(self) -> bool:
        return math.prod(size + 1 for size in self._piles) * sum(self._piles) <= 200_000

    def label(self, move: int) -> str:
        return f"take {move // len(self._piles) + 1} from pile {move % len(self._piles) + 1}"

    def rules(self, seat: int) -> str:
        return (
            f"You are playing Nim, with piles of {series('and', map(str, self._piles))} sticks. Two players take "
            "turns to take one or more sticks from a single pile. Whoever takes the very last stick "
            f"{'loses' if self.settings['is_misere'] else 'wins'}. A win pays 1, and a loss -1. {self.introduced(seat)}"
        )

    def situation(self, state: Any, seat: int) -> str:
        sizes = str(state).split()[1:]
        return f"Sticks left: {', '.join(f'{size} in pile {pile}' for pile, size in enumerate(sizes, 1))}."


class Pig(_ForTwo):
    """Roll a die for as long as you dare."""

    game = "pig"
    forms = {r"roll(?: again| the die)?|continue": "roll", r"stop|hold|bank|stand|stay": "stop"}

    def check(self) -> None:
        super().check()
        if self.settings["piglet"]:
            raise InputError("pig is put into words without game.piglet")

    @property
    def is_small(self) -> bool:
        return bool(self.settings["winscore"] <= 30 and self.settings["horizon"] >= 1000)

    def label(self, move: int) -> str:
        return ("roll", "stop")[move] if move < 2 else str(move)

    def rules(self, seat: int) -> str:
        return (
            f"You are playing Pig. In your turn you roll a die of {self.settings['diceoutcomes']} sides as often as "
            "you like, and each roll adds to the turn's total. A 1 wipes out that total and ends your turn. If you "
            f"stop, the total is added to your score. Whoever first scores {self.settings['winscore']} wins, and "
            f"after {self.settings['horizon']} choices it is a draw. {_WIN} {self.introduced(seat)}"
        )

    def event(self, before: Any, move: Any, seat: int) -> str:
        return f"The die shows {move + 1}." if before.is_chance_node() else super().event(before, move, seat)

    def situation(self, state: Any, seat: int) -> str:
        *scores, total = re.findall(r"\d+", str(state))[:3]
        return f"Your score is {scores[seat]}, and the other player's {scores[1 - seat]}. This turn's total is {total}."


class LiarsDice(_ForTwo):
    """Bid on the dice that both have rolled in secret, or call the other a liar."""

    game = "liars_dice"
    forms = {
        r"(?:bid )?(?P<n>\d+)(?: ?[-x×,] ?| (?:dice?|of|showing|value|with|face|[ ,])*)(?P<f>\d)(?:'?s)?": "{n} x {f}",
        r"(?:call )?(?:liar|bluff|lie)|challenge|call": "liar",
    }

    def check(self) -> None:
        super().check()
        if self.settings["bidding_rule"] != "reset-face" or self.settings["dice_sides"] > 9:
            raise InputError("liars_dice is put into words for game.bidding_rule=reset-face, and dice of up to 9 sides")

    def label(self, move: int) -> str:
        count, face = divmod(move, self.settings["dice_sides"])
        return "liar" if move == self.inner.num_distinct_actions() - 1 else f"{count + 1} x {face + 1}"

    def rules(self, seat: int) -> str:
        dice, sides = self.settings["numdice"], self.settings["dice_sides"]
        return (
            f"You are playing Liar's Dice. Each of two players rolls {'a die' if dice == 1 else f'{dice} dice'} of "
            f"{sides} sides "
            'in secret. They take turns to bid: "2 x 3" claims that at least two of all the dice show a 3. '
            f"A {sides} is wild, and counts as any face. A bid must name more dice than the last, or as many of a "
            "higher face. "
            'Instead of bidding, a player may answer "liar", and then wins if the last bid was false and loses if it '
            f"was true. A win pays 1, and a loss -1. {self.introduced(seat)}"
        )

    def recalled(self, trail: Sequence[str], seat: int) -> tuple[Sequence[str], str]:
        dice, *bids = trail[-1].split()
        rolled = [f"You rolled {series('and', dice)}."] if dice.isdecimal() else []
        called = [f"{self.who(at % 2, seat)}: {bid.replace('-', ' x ').lower()}." for at, bid in enumerate(bids)]
        return rolled + called, ""


class BlindAuction(_ForTwo):
    """A sealed first-price auction in whole numbers."""

    game = "first_sealed_auction"
    forms = {r"(?:bid )?\$?(?P<n>\d+)": "{n}"}

    def introduced(self, seat: int) -> str:
        return "You are one of two bidders."

    def rules(self, seat: int) -> str:
        return (
            f"{self.introduced(seat)} Each has a secret value for a good, drawn evenly from 1 to "
            f"{self.settings['max_value']}, and makes one secret bid, which is a whole number below that value. The "
            "higher bid wins, and a tie is settled by lot. The winner gets their value less their bid, and the other "
            "nothing."
        )

    def recalled(self, trail: Sequence[str], seat: int) -> tuple[Sequence[str], str]:
        numbers = re.findall(r" (\d+)", trail[-1])
        return [*map(str.format, ("Your value is {}.", "You bid {}."), numbers)], ""
