"""The wording of the small questions, each with its legal answers.

Stored runs are verified against these texts, so a released one doesn't change.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from arena.agents.llm.short_answers import Names, Probability
from arena.common.errors import IllegalMoveError, InputError
from arena.common.numbers import read_number
from arena.games.luck import Luck
from arena.games.moves import Choice, Number
from arena.games.phrasebook import Phrasebook
from arena.games.text import quoted, series
from arena.tasks.formalize.interview import SmallQuestion

CHANCE, END = "chance", "the end"
MOST_PLAYERS, MOST_MOVES = 9, 19
_LONGEST_PLAY = 9
_LARGEST = 10**12

IN_TURN = (
    "We go through the game one move at a time. A move is a player's choice among two or more options, or a random "
    "draw by chance. Choices that are made at the same time are taken one after the other, in the order of the players."
)


class ListedMove(NamedTuple):
    """A move as a question lists it."""

    who: str  # A player, or CHANCE.
    name: str


Play = tuple[ListedMove, ...]  # All the moves so far.


class _Alternatives(Choice):
    """A choice in which a dry run takes the first, so that it plans for a table, and no tree grows at random."""

    def random(self, luck: Luck) -> int:
        return self.legal[0]


class _Payoff(Number):
    """A number, which may also be given as a fraction in quotes."""

    def describe(self, phrasebook: Phrasebook) -> str:
        return 'Reply with {"move": NUMBER}.'

    def from_json(self, value: Any) -> float:
        try:
            return self.check(float(read_number(value, "it")))
        except (InputError, IllegalMoveError):
            return super().from_json(value)

    def show(self, move: float) -> float:
        return int(move) if move == int(move) else move


def situation_note(description: str) -> str:
    return f"A new situation:\n{description}"


def _listed(conjunction: str, names: Sequence[str]) -> str:
    return series(conjunction, map(quoted, names))


def _told(move: ListedMove) -> str:
    if move.who == CHANCE:
        return f"chance draws {quoted(move.name)}"
    return f"{quoted(move.who)} chooses {quoted(move.name)}"


def _so_far(play: Play) -> str:
    return ", then ".join(map(_told, play))


def _place(play: Play) -> str:
    return f"So far: {_so_far(play)}." if play else "Nothing has happened yet."


def player_count() -> SmallQuestion:
    return SmallQuestion("How many players are there?", Number(1, MOST_PLAYERS, whole=True, usual=(2,)))


def player_names(count: int) -> SmallQuestion:
    text = f"Who are the {count} players?" if count > 1 else "Who is the player?"
    return SmallQuestion(text, Names(count, reserved=(CHANCE, "nature", END)))


def players_note(players: Sequence[str]) -> str:
    return f"The players: {_listed('and', players)}."


def timing() -> SmallQuestion:
    """Asks whether the game is simultaneous, which leads to a table, or sequential, which leads to a tree."""
    text = (
        'Is the game simultaneous or sequential? It is "simultaneous" if each player makes one choice, without seeing '
        'what another chose. It is "sequential" if a player first sees a choice or learns a random fact, or if a '
        "player chooses twice or never."
    )
    return SmallQuestion(text, _Alternatives(["simultaneous", "sequential"]))


def move_count(play: Play | None, who: str) -> SmallQuestion:
    """Asks how many moves a player or chance has. `play` is None in a table, where nothing comes before a choice."""
    return SmallQuestion(_about_moves(play, who, "How many"), Number(2, MOST_MOVES, whole=True, usual=(3,)))


def move_names(play: Play | None, who: str, count: int) -> SmallQuestion:
    return SmallQuestion(_about_moves(play, who, f"Which {count}"), Names(count))


def _about_moves(play: Play | None, who: str, opening: str) -> str:
    asked = "results can chance draw" if who == CHANCE else f"options can {quoted(who)} choose from"
    return f"{opening} {asked}?" if play is None else f"{_place(play)} {opening} {asked} now?"


def moves_note(player: str, moves: Sequence[str]) -> str:
    return f"{quoted(player)} chooses {_listed('or', moves)}."


def table_payoff(play: Play, player: str) -> SmallQuestion:
    return _payoff(f"Suppose that {series('and', map(_told, play))}.", player)


def longest_play() -> SmallQuestion:
    text = "At most how many moves are made before the game ends, counting those of all players and of chance together?"
    return SmallQuestion(text, Number(1, _LONGEST_PLAY, whole=True))


def mover(play: Play, candidates: Sequence[str]) -> SmallQuestion:
    """Asks who moves next. The `candidates` are the players, and CHANCE and END where those are legal."""
    ending = f' If the game is over, answer "{END}".' if END in candidates else ""
    return SmallQuestion(f"{_place(play)} Who moves {'next' if play else 'first'}?{ending}", Choice(candidates))


def lookalike(play: Play, player: str, others: Sequence[Play]) -> SmallQuestion:
    """Asks which other play looks the same to the player. The answer is its number, from 1, or 0 for none."""
    listed = "".join(f"\n{number}. {_so_far(other)}." for number, other in enumerate(others, start=1))
    text = (
        f"{_place(play)} Now {quoted(player)} moves, knowing only what this player has seen or been told. Here is what "
        f"else might have happened:{listed}\nWhich of these would look just the same to {quoted(player)}? "
        'If the player can tell each of them from what has happened, answer "none".'
    )
    return SmallQuestion(text, Choice(["none", *map(str, range(1, len(others) + 1))]))


def probability(play: Play, results: Sequence[str], earlier: Sequence[Fraction]) -> SmallQuestion:
    """Asks for the probability of the next result of a draw, given those of the `earlier` results."""
    text = (
        f"{_place(play)} Now chance draws {_listed('or', results)}. "
        f"What is the probability of {quoted(results[len(earlier)])}?"
    )
    return SmallQuestion(text, Probability(1 - sum(earlier, Fraction()), last=len(earlier) + 1 == len(results)))


def tree_payoff(play: Play, player: str) -> SmallQuestion:
    return _payoff(f"Suppose that {_so_far(play)}, and the game ends.", player)


def _payoff(supposed: str, player: str) -> SmallQuestion:
    return SmallQuestion(f"{supposed} What is the payoff of {quoted(player)}?", _Payoff(-_LARGEST, _LARGEST))
