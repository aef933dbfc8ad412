"""Read Gambit's .nfg and .efg files, as the parameters of a matrix game and of a tree game."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from arena.common.errors import InputError, brief
from arena.common.numbers import read_number
from arena.families.game_files.parameters import GameParameters
from arena.games.matrix.table import check_size
from arena.games.trees.nodes import CHANCE, Nodes, check_nodes, distinct

T = TypeVar("T")

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s{}",]+', re.S)


class _Tokens:
    """A file's tokens, taken one at a time. Line breaks and commas mean nothing outside strings."""

    def __init__(self, text: str) -> None:
        self._text, self._matches = text, _TOKEN.finditer(text)
        self._line, self._counted = 1, 0
        self.next = ""
        self._advance()

    @property
    def where(self) -> str:
        return f"line {self._line}"

    def _advance(self) -> str:
        taken, match = self.next, next(self._matches, None)
        self.next = match[0] if match else ""
        if match:
            self._line += self._text.count("\n", self._counted, match.start())
            self._counted = match.start()
        return taken

    def take(self, pattern: str, what: str) -> str:
        if not re.fullmatch(pattern, self.next, re.I | re.S):
            seen = {'"': "a quote that is never closed", "": "the end of the file"}.get(self.next, brief(self.next, 40))
            raise InputError(f"{self.where}: expected {what}, but found {seen}")
        return self._advance()

    def string(self, what: str = "a name in quotes") -> str:
        return re.sub(r'\\(["\\])', r"\1", self.take('".*"', what)[1:-1])

    def optional_string(self) -> str:
        return self.string() if self.next.startswith('"') else ""

    def whole(self, what: str) -> int:
        return int(self.take(r"[0-9]{1,18}", what))

    def number(self, what: str = "a payoff") -> Fraction:
        where = self.where
        return read_number(self.take('[^{}"]+', what), f"{where}: {what}")

    def braced(self, item: Callable[[], T]) -> list[T]:
        self.take("{", "{")
        items = []
        while self.next != "}":
            items.append(item())
        self._advance()
        return items

    def finish(self, what: str) -> None:
        if self.next:
            raise InputError(f"{self.where}: {brief(self.next, 40)} comes after {what}")


def is_gambit(text: str) -> bool:
    return bool(re.match(r"\s*[NE]FG\s+\d", text, re.I))


def read(text: str) -> GameParameters:
    """The parameters of the game in a Gambit file: a table for .nfg, and a tree for .efg."""
    check_nodes(len(re.findall(r'^[^\S\n]*[cpt] +"', text, re.M)))
    tokens = _Tokens(text)
    is_table = tokens.take("NFG|EFG", "NFG or EFG").upper() == "NFG"
    tokens.take("1" if is_table else "2", "the format's version, as in NFG 1 or EFG 2")
    tokens.take("[RD]", "R")
    title, where = tokens.string("the title in quotes"), tokens.where
    names = tokens.braced(tokens.string)
    if not names:
        raise InputError(f"{where}: the game has no players; list their names between the braces")
    players = distinct([name or f"Player {number}" for number, name in enumerate(names, start=1)])
    values = _table(tokens, len(players)) if is_table else GameParameters(tree=_TreeReader(tokens, len(players)).nodes)
    return {"name": " ".join(title.split()) or None, "players": players, **values}


def _table(tokens: _Tokens, seats: int) -> GameParameters:
    where = tokens.where
    listed = tokens.braced(lambda: tokens.braced(tokens.string) if tokens.next == "{" else tokens.whole("a count"))
    shape = [len(moves) if isinstance(moves, list) else moves for moves in listed]
    if len(shape) != seats or not all(shape):
        cause = f"each of the {seats} players needs one or more strategies, but the counts are {shape}"
        raise InputError(f"{where}: {cause}")
    check_size(shape)
    tokens.optional_string()
    cells = math.prod(shape)
    if tokens.next == "{":
        outcomes = [[Fraction()] * seats, *tokens.braced(lambda: _outcome(tokens, seats, named=True))]
        payoffs = []
        for _ in range(cells):
            where, number = tokens.where, tokens.whole(f"an outcome's number for each of {cells} profiles")
            if number >= len(outcomes):
                raise InputError(f"{where}: there is no outcome {number}; the file lists {len(outcomes) - 1}")
            payoffs += outcomes[number]
    else:
        payoffs = [tokens.number(f"one of {cells * seats} payoffs") for _ in range(cells * seats)]
    tokens.finish(f"the last of {cells} profiles")
    # The first player's strategy changes fastest.
    table = np.array(payoffs, object).reshape(*shape[::-1], seats).transpose(*range(seats)[::-1], seats)
    actions = [distinct(moves if isinstance(moves, list) else [""] * moves) for moves in listed]
    return {"actions": actions, "payoffs": table.tolist()}


def _outcome(tokens: _Tokens, seats: int, named: bool) -> list[Fraction]:
    where = tokens.where
    tokens.take("{", "{")
    if named:
        tokens.optional_string()
    payoffs = []
    while tokens.next != "}":
        payoffs.append(tokens.number())
    tokens.take("}", "}")
    if len(payoffs) != seats:
        raise InputError(f"{where}: the outcome has {len(payoffs)} payoffs, but the game has {seats} players")
    return payoffs


class _SetEntry(NamedTuple):
    name: str
    moves: list[tuple[str, Fraction | None]]


class _TreeReader:
    def __init__(self, tokens: _Tokens, seats: int) -> None:
        self._tokens, self._seats = tokens, seats
        self._entries: dict[tuple[int, int], _SetEntry] = {}
        self._names: set[tuple[int, str]] = set()
        self._outcomes = {0: [Fraction()] * seats}
        tokens.optional_string()
        nodes = Nodes(seats)
        earned = [self._outcomes[0]]  # What has been paid on the way to each node to come.
        while earned:
            where = f"{tokens.where}: the node"
            kind = tokens.take("[cpt]", "a node, which begins with c, p or t").lower()
            tokens.string("the node's name in quotes")
            seat = self._seat() if kind == "p" else CHANCE
            name, moves = self._information_set(seat) if kind != "t" else ("", [])
            paid = [before + here if before else here for before, here in zip(earned.pop(), self._paid(), strict=True)]
            labels = [label for label, _ in moves]
            if kind == "t":
                nodes.end(paid, where)
            elif kind == "c":
                nodes.chance(labels, [odds for _, odds in moves], where)
            else:
                nodes.decision(seat, name, labels, where)
            earned += [paid] * len(moves)
        tokens.finish("the end of the tree")
        self.nodes = nodes.nodes

    def _seat(self) -> int:
        where, player = self._tokens.where, self._tokens.whole("a player's number")
        if not 1 <= player <= self._seats:
            raise InputError(f"{where}: there is no player {player}; they count from 1 to {self._seats}")
        return player - 1

    def _information_set(self, seat: int) -> _SetEntry:
        tokens = self._tokens
        where = tokens.where
        number = tokens.whole("an information set's number")
        name = tokens.optional_string().strip()
        moves = None
        if tokens.next == "{":
            moves = tokens.braced(lambda: (tokens.string(), tokens.number("a probability") if seat == CHANCE else None))
        if (seat, number) not in self._entries:
            if moves is None:
                raise InputError(f"{where}: information set {number} is new, so it must list its actions")
            while not name or (seat, name) in self._names:
                name = f"{name} #{number}".strip()
            self._names.add((seat, name))
            self._entries[seat, number] = _SetEntry(name, moves)
        if moves not in (None, self._entries[seat, number].moves):
            raise InputError(f"{where}: information set {number} had other actions when it first came; make them agree")
        return self._entries[seat, number]

    def _paid(self) -> list[Fraction]:
        tokens = self._tokens
        where, number = tokens.where, tokens.whole("an outcome's number")
        tokens.optional_string()
        if tokens.next == "{":
            payoffs = _outcome(tokens, self._seats, named=False)
            if self._outcomes.setdefault(number, payoffs) != payoffs:
                raise InputError(f"{where}: outcome {number} already stands for other payoffs; give these a new number")
        if number not in self._outcomes:
            raise InputError(f"{where}: outcome {number} is new, so it must list its payoffs")
        return self._outcomes[number]
