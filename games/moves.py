"""The kinds of move. Each knows its Gymnasium space, its JSON schema, and how to read itself from a reply."""

import functools
import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypedDict

import numpy as np
from gymnasium import spaces

from arena.common.errors import IllegalMoveError, brief
from arena.common.numbers import number
from arena.common.text import normal
from arena.games.labels import ambiguous, escaped, label_key, require_distinct, require_spelled_out, twins
from arena.games.luck import Luck
from arena.games.phrasebook import Phrasebook, ReplyError
from arena.games.replies import read_move, spoken, stated_values
from arena.games.spaces import AnyText, RealInterval
from arena.games.text import quoted

_MAX_OPTIONS = 101  # The longest range of whole numbers that is offered as a list of options.
_TEXT_FORM, _NUMBER_FORM = '{"move": "..."}', '{"move": ...}'
_REAL = (float, int, np.integer, np.floating)
_NUMBER = re.compile(
    r"(?P<sign>[-+−]?)[$€£¥]?(?P<digits>(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-+]?\d+)?|\.\d+)"
    r"(?![\d]|[.,/]\d|[a-z%])(?: ?(?:points?|coins?|dollars?|euros?|cents?|tokens?|units?|分|元|枚))?",
    re.I,
)


class MoveSchema(TypedDict, total=False):
    """The part of JSON Schema that our own kinds of move use."""

    type: str
    enum: Sequence[str | float]
    minimum: float
    maximum: float
    maxLength: int
    items: "MoveSchema"
    minItems: int
    maxItems: int
    properties: Mapping[str, "MoveSchema"]
    required: Sequence[str]
    additionalProperties: bool


class MoveKind(ABC):
    """A kind of move that a seat can be asked for, with the moves of that kind that are legal."""

    missing: ClassVar[Any] = None  # If set, it is played for a model that gives no usable move.
    phrased_as: ClassVar[tuple[str, ...]] = ()  # The kinds under which `wording/` has its phrases.

    @abstractmethod
    def check(self, move: Any) -> Any:
        """The move as the rules take it. Raises IllegalMoveError; nothing is clipped or rounded."""

    @abstractmethod
    def space(self) -> spaces.Space[Any]: ...

    @abstractmethod
    def schema(self) -> Mapping[str, Any]:
        """The JSON schema of the value of `move` in a reply."""

    @abstractmethod
    def describe(self, phrasebook: Phrasebook) -> str:
        """The sentence that tells a model how to reply."""

    @abstractmethod
    def random(self, luck: Luck) -> Any:
        """A uniformly random legal move."""

    @property
    def options(self) -> Sequence[Any] | None:
        """The legal moves, where they are few enough to list."""
        return None

    def candidates(self) -> Sequence[Any]:
        """The moves for a search to try: all if they can be listed, else a spread of them."""
        return self.options or list(dict.fromkeys(self.random(Luck(key)) for key in range(20)))

    def name(self, move: Any) -> Any:
        """The move in the game's own terms, as a JSON value."""
        return move

    def show(self, move: Any) -> Any:
        """The move as the player sees it, as a JSON value."""
        return self.name(move)

    def named(self, name: Any) -> Any:
        """The move that has this `name`."""
        return self.from_json(name)

    def from_json(self, value: Any) -> Any:
        """The move that `show` gives as this value, forgiving of case and spacing."""
        return self.check(value)

    def lead(self, text: str) -> tuple[Any, str] | None:
        """The JSON value that this prose begins with, and the rest of the prose."""
        return None

    def write(self, move: Any) -> str:
        """The reply that makes this move."""
        return json.dumps({"move": self.show(move)}, ensure_ascii=False)

    def read(self, reply: str) -> Any:
        """The move that a reply makes. Raises IllegalMoveError with a reason fit to send back."""
        return read_move(reply, self)


@dataclass(frozen=True)
class Choice(MoveKind):
    """One of several labels. A move is an index into `labels`.

    `shown` holds what the player sees in place of each label. `legal` holds the moves that may be made, in
    the order in which they are offered. Legal moves need labels that differ, if only in case; a reply must then
    spell them exactly.
    """

    phrased_as: ClassVar[tuple[str, ...]] = ("choice",)

    labels: Sequence[str]
    shown: Sequence[str] = ()
    legal: Sequence[int] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(self.labels))
        object.__setattr__(self, "shown", tuple(self.shown or self.labels))
        object.__setattr__(self, "legal", tuple(self.legal or range(len(self.labels))))
        moves = set(self.legal)
        require_distinct([self.name(move) for move in moves], "legal moves")
        require_distinct([self.show(move) for move in moves], "legal moves")

    @classmethod
    def widest(cls, labels: Sequence[str]) -> Self:
        """The choice among all of a game's labels. Of moves that share a label, only the first is legal in it."""
        firsts: dict[str, int] = {}
        for move, label in enumerate(labels):
            firsts.setdefault(label, move)
        return cls(labels, legal=[*firsts.values()])

    @property
    def options(self) -> Sequence[int]:
        return self.legal

    @property
    def offered(self) -> list[str]:
        return [self.shown[move] for move in self.legal]

    def check(self, move: Any) -> int:
        whole = type(move) is int or not (isinstance(move, bool | float) or np.ndim(move))
        if not whole or move not in self.legal:
            raise IllegalMoveError(f"{brief(move)} is not one of the legal moves {sorted(self.legal)}")
        return int(move)

    def space(self) -> spaces.Space[Any]:
        return spaces.Discrete(len(self.labels))

    def schema(self) -> MoveSchema:
        return {"type": "string", "enum": self.offered}

    def describe(self, phrasebook: Phrasebook) -> str:
        return _offer(phrasebook, *self.offered)

    def read(self, reply: str) -> Any:
        if reply in self._verbatim:
            return self._verbatim[reply]
        move = super().read(escaped(reply, self._spellings))
        require_spelled_out(self.shown[move], self._spellings, reply)
        return move

    @functools.cached_property
    def _spellings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.offered))

    @functools.cached_property
    def _verbatim(self) -> dict[str, int]:
        """The move for each reply that has exactly the form that was asked for, as most replies do."""
        return {self.write(move): move for move in self.legal}

    def random(self, luck: Luck) -> int:
        return luck.choice(sorted(self.legal))

    def name(self, move: int) -> str:
        return self.labels[move]

    def show(self, move: int) -> str:
        return self.shown[move]

    def named(self, name: Any) -> int:
        if name in self.labels and self.labels.index(name) in self.legal:
            return self.labels.index(name)
        return self._find(name, self.labels)

    def from_json(self, value: Any) -> int:
        return self._find(value, self.shown)

    def _find(self, value: Any, labels: Sequence[str]) -> int:
        if isinstance(value, str | int | float):
            text = label_key(number(value) if isinstance(value, float) else str(value))
            bare = re.sub(r"^(?:option|选项)\s*", "", text.strip("\"'*`[]()<>.!。 "))
            for form in (text, bare):
                alike = {labels[move]: move for move in self.legal if label_key(labels[move]) == form}
                if isinstance(value, str) and value in alike:
                    return alike[value]
                if len(alike) > 1:
                    raise ambiguous(value, [*alike])
                if alike:
                    return alike.popitem()[1]
        legal = ", ".join(quoted(labels[move]) for move in self.legal)
        raise ReplyError("not_one_of", value=brief(value), options=legal)

    def lead(self, text: str) -> tuple[str, str] | None:
        for label in sorted(self.shown, key=len, reverse=True):
            spelled = normal(label)
            start = text[: len(spelled)]
            if (start + spelled).isascii() and start.lower() != spelled.lower():
                continue  # To compile a pattern for each of chess's labels would take seconds.
            pattern = re.escape(spelled) + r"(?![A-Za-z0-9_À-ɏ]|[-'’.][A-Za-z0-9À-ɏ])"
            if label.casefold() in ("a", "i"):  # These are words too: "a tricky one".
                pattern += r"(?! +(?!(?:because|since|as|for|to|in|this|again|now|or|and|if|with|over)\b)\w)"
            if match := re.match(pattern, text, re.I):
                has_twin = label_key(label) in map(label_key, twins(self._spellings))
                return match[0] if has_twin else label, text[match.end() :]
        return None


@functools.lru_cache(maxsize=1024)
def _offer(phrasebook: Phrasebook, *labels: str) -> str:
    return phrasebook.say("replies.choice", form=_TEXT_FORM, options=phrasebook.series("or", map(quoted, labels)))


@dataclass(frozen=True)
class Number(MoveKind):
    """A number from `low` to `high`, ends included."""

    phrased_as: ClassVar[tuple[str, ...]] = ("number",)

    low: float
    high: float
    whole: bool = False
    usual: Sequence[float] = ()  # What random play draws from, if not the whole range.

    @property
    def options(self) -> Sequence[int] | None:
        listable = self.whole and self.high - self.low < _MAX_OPTIONS
        return range(int(self.low), int(self.high) + 1) if listable else None

    def candidates(self) -> Sequence[float]:
        points = np.linspace(self.low, self.high, 21).tolist()
        return list(dict.fromkeys(round(point) if self.whole else point for point in points))

    def check(self, move: Any) -> float:
        value: Any = move.item() if isinstance(move, np.ndarray) and move.size == 1 else move
        if isinstance(value, bool) or not isinstance(value, _REAL):
            raise ReplyError("not_a_number", value=brief(move))
        if not (value >= self.low and value <= self.high):  # NaN fails too.
            raise ReplyError("out_of_range", value=brief(move), low=number(self.low), high=number(self.high))
        if self.whole and value != math.floor(value):
            raise ReplyError("not_whole", value=brief(move))
        return math.floor(value) if self.whole else float(value) + 0.0

    def space(self) -> spaces.Space[Any]:
        if self.whole:
            return spaces.Discrete(int(self.high - self.low) + 1, start=int(self.low))
        return RealInterval(self.low, self.high, (1,), np.float64)

    def schema(self) -> MoveSchema:
        return {"type": "integer" if self.whole else "number", "minimum": self.low, "maximum": self.high}

    def describe(self, phrasebook: Phrasebook) -> str:
        key = "replies.whole_number" if self.whole else "replies.number"
        return phrasebook.say(key, form=_NUMBER_FORM, low=number(self.low), high=number(self.high))

    def random(self, luck: Luck) -> float:
        if self.usual:
            return luck.choice(self.usual)
        if self.whole:
            return int(self.low) + int(luck.random() * (self.high - self.low + 1))
        return self.low + luck.random() * (self.high - self.low)

    def from_json(self, value: Any) -> float:
        led = self.lead(value.strip()) if isinstance(value, str) else None
        return self.check(led[0] if led and not led[1] else value)

    def lead(self, text: str) -> tuple[float, str] | None:
        match = _NUMBER.match(text)
        if not match:
            return None
        size = float(match["digits"].replace(",", ""))
        return -size if match["sign"] in ("-", "−") else size, text[match.end() :]


@dataclass(frozen=True)
class Menu(Choice):
    """One of a few numbers. A move is still an index, but players and records see the number."""

    phrased_as: ClassVar[tuple[str, ...]] = ("number",)

    @classmethod
    def of(cls, values: Sequence[float]) -> "Menu":
        return cls([repr(float(value)) for value in values])

    @functools.cached_property
    def values(self) -> list[float]:
        return [*map(float, self.labels)]

    def schema(self) -> MoveSchema:
        return {"type": "number", "enum": self.values}

    def describe(self, phrasebook: Phrasebook) -> str:
        return phrasebook.say("replies.menu", form=_NUMBER_FORM, options=phrasebook.series("or", self.labels))

    def name(self, move: int) -> Any:
        return self.values[move]

    def show(self, move: int) -> Any:
        return self.values[move]

    def named(self, name: Any) -> int:
        return self.from_json(name)

    def from_json(self, value: Any) -> int:
        """The move with this number, which may be rounded to the four digits that histories show if it fits one."""
        wanted = _ANY_NUMBER.from_json(value)
        short = [float(f"{option:.4g}") for option in self.values]
        if wanted not in self.values and short.count(wanted) != 1:
            raise ReplyError("not_one_of", value=brief(value), options=", ".join(self.labels))
        return (self.values if wanted in self.values else short).index(wanted)

    def lead(self, text: str) -> Any:
        return _ANY_NUMBER.lead(text)


_ANY_NUMBER = Number(-1e300, 1e300)


@dataclass(frozen=True)
class Speech(MoveKind):
    """Free text of at most `limit` characters. Saying nothing is allowed."""

    phrased_as: ClassVar[tuple[str, ...]] = ("speech",)

    limit: int = 280

    def check(self, move: Any) -> str:
        if not isinstance(move, str) or re.search("[\ud800-\udfff]", move):
            raise ReplyError("not_text", value=brief(move))
        if len(move) > self.limit:
            raise ReplyError("too_long", length=len(move), limit=self.limit)
        return move

    def space(self) -> spaces.Space[Any]:
        return AnyText(self.limit)

    def schema(self) -> MoveSchema:
        return {"type": "string", "maxLength": self.limit}

    def describe(self, phrasebook: Phrasebook) -> str:
        return phrasebook.say("replies.speech", form=_TEXT_FORM, limit=self.limit)

    def random(self, luck: Luck) -> str:
        return ""

    def read(self, reply: str) -> str:
        # Only what the model marks as its speech is passed on: the rest may be private reasoning.
        values = [value for _, _, stated in stated_values(spoken(reply)) for value in stated]
        if not values:
            raise ReplyError("no_json")
        if isinstance(values[-1], IllegalMoveError):
            raise values[-1]
        return self.check(values[-1])


@dataclass(frozen=True)
class Prose(Speech):
    """A whole reply, in no format. What is past the limit is dropped."""

    limit: int = 12_000

    def schema(self) -> MoveSchema:
        return {}

    def describe(self, phrasebook: Phrasebook) -> str:
        return ""

    def write(self, move: str) -> str:
        return move

    def read(self, reply: str) -> str:
        return self.check(spoken(reply)[: self.limit])
