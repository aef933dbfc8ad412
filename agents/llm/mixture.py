"""Under `decide=mix` a model states a probability for each move, and the arena draws one (Tewolde et al., 2026)."""

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from gymnasium import spaces

from arena.common.errors import IllegalMoveError, brief
from arena.common.text import normal
from arena.games.conversations.conversation import ChatGame
from arena.games.labels import escaped
from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind, Number
from arena.games.phrasebook import Phrasebook
from arena.games.replies import Pairs, stated_mappings
from arena.games.rules import Game
from arena.games.text import quoted

KEY = "probabilities"
_ROUNDING = Fraction(5, 1000)  # How far each stated probability may have been rounded, as in 0.33 for a third.
_MOST_ROUNDING = Fraction(2, 100)
_SHARE = re.compile(r"((?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:e[-+]?\d\d?)?) ?(?:(%)|[/⁄] ?([1-9]\d{0,30}))?", re.I)
_DOTS = ("...", "…", "PROBABILITY", "概率")  # What stands for a number in the form that the prompt shows.


@dataclass(frozen=True)
class Mixture(MoveKind):
    """A kind of move, asked for as probabilities. Its own "move" is a mapping from each legal move to its share."""

    kind: MoveKind
    phrasebook: Phrasebook

    @classmethod
    def of(cls, game: Game[Any, Any], kind: MoveKind | None) -> Self | None:
        """None where a plain move is asked for all the same.

        That is any move but one of some labels or of a short range of whole numbers, and the answer to a question in
        a chat, such as a judge's grade, which is no strategy.
        """
        if isinstance(game, ChatGame) or not isinstance(kind, Choice | Number) or not kind.options:
            return None
        is_listed = isinstance(kind, Choice) or len(kind.options) == kind.high - kind.low + 1
        return cls(kind, game.phrasebook) if is_listed else None

    @functools.cached_property
    def labels(self) -> dict[Any, str]:
        """What the model is shown for each legal move, in the order in which they are offered."""
        return {move: str(self.kind.show(move)) for move in self.kind.options or ()}

    def check(self, move: Any) -> Any:
        return self.read(self.write(move))

    def space(self) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (len(self.labels),))

    def random(self, luck: Luck) -> dict[Any, float]:
        """The mixture of a player that moves at random. Of many moves it names about ten, as a model would."""
        moves = [*self.labels][:: max(1, len(self.labels) // 10)]
        return dict.fromkeys(moves, 1 / len(moves))

    def show(self, move: Mapping[Any, float]) -> dict[str, float]:
        return {self.labels[option]: share for option, share in move.items()}

    def schema(self) -> Mapping[str, Any]:
        shares = {label: {"type": "number"} for label in self.labels.values()}
        return {"type": "object", "properties": shares, "required": [*shares], "additionalProperties": False}

    def describe(self, phrasebook: Phrasebook) -> str:
        labels = [*self.labels.values()]
        if isinstance(self.kind, Number):
            return phrasebook.say("mixtures.mixed_number", low=labels[0], high=labels[-1])
        blanks = ", ".join(f"{quoted(label)}: ..." for label in labels)
        return phrasebook.say("mixtures.mixture", form=f'{{"{KEY}": {{{blanks}}}}}')

    def write(self, move: Mapping[Any, float]) -> str:
        return json.dumps({KEY: self.show(move)}, ensure_ascii=False)

    def read(self, reply: str) -> dict[Any, float]:
        """A move that is left out has probability 0. Nothing but rounding is put right."""
        mappings = stated_mappings(escaped(reply, tuple(self.labels.values())), KEY)
        stated = [self._shares(pairs) for pairs in mappings if not _is_the_form(pairs)]
        if not stated:
            raise self._error("mix_absent")
        if any(other != stated[0] for other in stated):
            raise self._error("mix_twice")
        return stated[0]

    def _shares(self, pairs: Pairs | None) -> dict[Any, float]:
        if not pairs:
            raise self._error("mix_unread")
        shares: dict[Any, Fraction] = {}
        for label, value in pairs:
            if (share := _share(value)) is None:
                raise self._error("mix_number", label=brief(label), value=brief(value))
            if (move := self._move(label)) in shares:
                raise self._error("mix_repeated", label=brief(label))
            shares[move] = share
        total = sum(shares.values(), Fraction())
        if abs(total - 1) > min(_MOST_ROUNDING, _ROUNDING * sum(share > 0 for share in shares.values())):
            raise self._error("mix_total", total=f"{float(total):g}")
        return {move: float(shares.get(move, 0) / total) for move in self.labels}

    def _move(self, label: Any) -> Any:
        try:
            return self.kind.from_json(label)
        except IllegalMoveError as error:
            raise self._error("mix_illegal", label=brief(label), reason=self.phrasebook.reason(error)) from None

    def _error(self, key: str, **values: object) -> IllegalMoveError:
        return IllegalMoveError(self.phrasebook.say(f"mixtures.{key}", **values))


def answer_key(kind: MoveKind | None) -> str:
    """The key of a reply's JSON under which an answer of this kind stands."""
    return KEY if isinstance(kind, Mixture) else "move"


def _is_the_form(pairs: Pairs | None) -> bool:
    """Whether a reply only repeats the form that it was shown."""
    return bool(pairs) and all(value in _DOTS or label in _DOTS for label, value in pairs or ())


def _share(value: Any) -> Fraction | None:
    """The number that is written as a decimal, a percentage or a fraction. None if it is anything else, or negative."""
    if not isinstance(value, str) or not (written := _SHARE.fullmatch(normal(value).strip())):
        return None
    digits, percent, denominator = written.groups()
    return Fraction(digits) / (100 if percent else int(denominator or 1))
