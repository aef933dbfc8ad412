"""What every mechanism shares: the matrix game within it, and that game in words."""

import functools
import itertools
import math
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import Field, model_validator

from arena.common.errors import InputError, TooLargeError
from arena.common.numbers import number
from arena.games.cooperation.symmetry import symmetric
from arena.games.matrix.custom import MatrixGame
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import PayoffTable, Profile
from arena.games.moves import Choice, MoveKind
from arena.games.narration.game import PHRASES, NarratedGame, NarratedState
from arena.games.narration.moderator import Moderator
from arena.games.phrasebook import Phrases, in_section
from arena.games.rewording import Rewordable
from arena.games.rules import Game

MAX_MOVES = 12
MAX_CASES = 150  # Of own move and the others' moves in any order. The rules have a line for each.
_CARRIED_OVER = ("labels", "letters", "scale")  # Of the settings that all matrix games have.

Meeting = tuple[tuple[int, int], ...]  # The places that played one round together, each with its move.


class PlayedRound(NamedTuple):
    """The moves that were carried out in a round, by place, and the round's share of the payoff."""

    moves: Profile
    weight: float = 1.0


def _coopeval_dilemma() -> MatrixGame:
    payoffs, actions = [[[2, 2], [0, 3]], [[3, 0], [1, 1]]], (("Cooperate", "Defect"),) * 2
    return MatrixGame.model_validate(
        {"name": "prisoners_dilemma", "actions": actions, "payoffs": payoffs, "labels": "neutral"}
    )


class Institution(Rewordable, NarratedGame):
    """A symmetric matrix game under a mechanism. Its script returns a `PlayedRound` for each round.

    All that a seat is told is in `lines`, `questions` and `phrases`.
    """

    lines: ClassVar[Mapping[str, str]] = {
        "move": "You chose {what[0][1]:by label}.",
        "result": "Moves and points. {what:each by scored}.",
    }
    questions: ClassVar[Mapping[str, str]] = {"move": "Your choice?"}
    phrases: ClassVar[Mapping[str, str]] = {
        **PHRASES,
        "story": "",
        "pair": "You are playing a game with one other player.",
        "group": "You are {name}, one of {seats} players in a game.",
        "options": "Each player chooses {options}, at the same time.",
        "cell_of_pair": "If you choose {move} and the other player chooses {others}, you get {payoff} and they get "
        "{their_payoff}.",
        "cell_of_group": "If you choose {move} and the others choose {others}, in any order, you get {payoff}.",
        "alike": "The same holds for each of the others.",
        "point": "{amount} point",
        "points": "{amount} points",
        "scored": "{move}, {payoff}",
        "goal": "Your aim is to get as many points as you can.",
    }
    setting: ClassVar[str]  # Follows the matrix game's name in the title.
    dispensable = ("story", "pair", "goal", "over")
    remembered = 96
    _by_presentation: ClassVar[tuple[str, ...]] = (*NarratedGame._by_presentation, "choice", "widest")

    base: MatrixGame = Field(default_factory=_coopeval_dilemma, description="The matrix game.")

    @classmethod
    def base_of(cls, game: Game[Any, Any]) -> MatrixGame:
        """A matrix game as the field `base` takes it. Raises InputError if no mechanism can be put around the game."""
        if not isinstance(game, RepeatedGame):
            raise InputError(
                f"game.mechanism={cls.id} is for symmetric matrix games, and {game.title} is no matrix game; "
                "try prisoners_dilemma, or a file of payoffs"
            )
        if game.overrides(RepeatedGame, "turn", "after", "payoffs"):
            raise InputError(f"game.mechanism={cls.id} would drop the rules that {game.title} adds to its table")
        settings = {name: getattr(game, name) for name in RepeatedGame.model_fields}
        if settings["rounds"] == 1 or "rounds" in cls.model_fields:
            settings["rounds"] = None
        if "continuation" in cls.model_fields:
            settings["continuation"] = None
        table = game.base_table()
        return MatrixGame.model_construct(name=game.title, actions=table.actions, cells=table.written(), **settings)

    @model_validator(mode="after")
    def _check_base(self) -> Self:
        for name, field in RepeatedGame.model_fields.items():
            if name not in _CARRIED_OVER and getattr(self.base, name) != field.default:
                raise InputError(f"game.mechanism={self.id} doesn't go with game.{name}; leave that out")
        moves, seats = self.base.table.shape[0], self.base.seats
        if moves > MAX_MOVES or moves * math.comb(moves + seats - 2, seats - 1) > MAX_CASES:
            raise TooLargeError(
                f"{self.base.title} is too large for a mechanism: the limits are {MAX_MOVES} moves, and {MAX_CASES} "
                "combinations of a seat's move with those of the others"
            )
        _ = self.table, self.widest  # They check the symmetry and the labels.
        return self

    @functools.cached_property
    def table(self) -> PayoffTable:
        """The payoffs of one round, without the mechanism."""
        try:
            return symmetric(self.base.table)
        except InputError as error:
            raise InputError(
                f"game.mechanism={self.id} needs a symmetric game, and {self.base.title} is none: {error}; "
                "play it without a mechanism"
            ) from None

    @property
    def moves(self) -> tuple[str, ...]:
        """The names of the matrix game's moves."""
        return self.table.actions[0]

    @property
    def title(self) -> str:
        return f"{self.base.title} {self.setting}"

    @property
    def seats(self) -> int:
        return self.table.seats

    @property
    def simultaneous(self) -> bool:
        return True

    @property
    def bounds(self) -> tuple[float, float]:
        return float(self.table.floats.min()), float(self.table.floats.max())

    @property
    def presentations(self) -> int:
        return self.base.presentations

    @functools.cached_property
    def choice(self) -> Choice:
        """The matrix game's moves, under the labels and in the order of this presentation."""
        choice = self.base.presented(self.presentation).choice(0)
        is_named = self.base.labels == "named"
        return replace(choice, shown=[*map(self.phrasebook.label, choice.labels)]) if is_named else choice

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"move": self.choice}

    def forfeit(self, state: NarratedState, seats: Sequence[int]) -> Sequence[float]:
        raise InputError(f"{self.title} has no forfeit; use on_invalid=void or on_invalid=random")

    def settle(self, moderator: Moderator, moves: Profile, table: PayoffTable) -> list[PlayedRound]:
        """End a match of one round: pay by this table, and tell everyone."""
        moderator.payoffs[:] = table.floats[moves].tolist()
        moderator.tell("result", what=scored_by(table, tuple(enumerate(moves))))
        return [PlayedRound(moves)]

    # In words.

    @abstractmethod
    def explained(self) -> str:
        """The rules of the mechanism."""

    def own_phrases(self, language: str) -> Phrases | None:
        phrases = NarratedGame.own_phrases(self, language)
        return phrases and {**phrases, **in_section("labels", {name: name for name in self.moves})}

    def say(self, key: str, /, **values: object) -> str:
        """A move's name stands for the label that it wears, as in a matrix game."""
        names = self.base.framing.named_moves
        return super().say(key, **{name: self.choice.shown[self.choice.labels.index(name)] for name in names}, **values)

    def further_fields(self, key: str) -> Collection[str]:
        return self.base.framing.named_moves if key.startswith("game.") else super().further_fields(key)

    def is_said(self, key: str) -> bool:
        return not key.startswith("labels.") or self.base.labels == "named"

    @property
    def rotating_labels(self) -> Collection[str]:
        return self.base.rotating_labels

    def rules(self, place: int, briefing: None) -> str:
        paragraph = self.phrasebook.paragraph
        company = self.say("pair") if self.seats == 2 else self.say("group", name=self.name(place), seats=self.seats)
        options = self.say("options", options=self.phrasebook.series("or", self.choice.offered))
        return "\n".join(
            [
                paragraph(self.say("story"), company, options),
                *self._cells(),
                paragraph(self.explained(), self.say("goal")),
            ]
        )

    def _cells(self) -> Iterator[str]:
        offered, is_pair = self.choice.legal, self.table.seats == 2
        for move in offered:
            for others in itertools.combinations_with_replacement(offered, self.table.seats - 1):
                own, theirs, *_ = map(self.points, self.table.exact[(move, *others)])
                yield self.say(
                    "cell_of_pair" if is_pair else "cell_of_group",
                    move=self.label(move),
                    others=self.phrasebook.series("and", map(self.label, others)),
                    payoff=own,
                    their_payoff=theirs,
                )
        if not is_pair:
            yield self.say("alike")

    def label(self, move: int) -> str:
        return self.choice.show(move)

    def points(self, amount: float | Fraction) -> str:
        return self.say("point" if abs(amount) == 1 else "points", amount=number(amount))

    def scored(self, outcome: tuple[int, str]) -> str:
        return self.say("scored", move=self.label(outcome[0]), payoff=self.points(Fraction(outcome[1])))


def scored_by(table: PayoffTable, meeting: Meeting) -> tuple[tuple[int, tuple[int, str]], ...]:
    """Each place of a meeting with its move and its payoff, which is text so that it stays exact."""
    payoffs = table.exact[tuple(move for _, move in meeting)]
    return tuple((place, (move, str(paid))) for (place, move), paid in zip(meeting, payoffs, strict=True))
