"""Under `decide=mix` a model states a probability for each move, and the arena draws one (Tewolde et al., 2026)."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from gymnasium import spaces

from arena.common.errors import IllegalMoveError, brief
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.replies import stated_mappings
from arena.games.text import phrase, quoted, series

KEY = "probabilities"
_ROUNDING = 0.005  # How far each stated probability may have been rounded, as in 0.33 for a third.
_MOST_ROUNDING = 0.02


@dataclass(frozen=True)
class Mixture(MoveKind):
    """A kind of move, asked for as probabilities. Only `read` differs in what it gives: those, by legal move."""

    kind: MoveKind

    @classmethod
    def of(cls, kind: MoveKind) -> Self | None:
        """None unless the moves can be listed, and each is one label or number."""
        options = kind.options
        return cls(kind) if options and isinstance(kind.show(options[0]), str | int | float) else None

    @property
    def options(self) -> Sequence[Any]:
        return self.kind.options or ()

    @property
    def _labels(self) -> list[str]:
        return [str(self.kind.show(move)) for move in self.options]

    def check(self, move: Any) -> Any:
        return self.kind.check(move)

    def space(self) -> spaces.Space[Any]:
        return self.kind.space()

    def random(self, luck: Luck) -> Any:
        return self.kind.random(luck)

    def show(self, move: Any) -> Any:
        return self.kind.show(move)

    def schema(self) -> Mapping[str, Any]:
        properties = {label: {"type": "number"} for label in self._labels}
        return {"type": "object", "properties": properties, "required": self._labels, "additionalProperties": False}

    def describe(self, language: str) -> str:
        if isinstance(self.kind, Number):
            return phrase(language, "mixed_number", low=self._labels[0], high=self._labels[-1])
        return phrase(language, "mixture", form=", ".join(f"{quoted(label)}: ..." for label in self._labels))

    def write(self, move: Any) -> str:
        return json.dumps({KEY: {str(self.show(move)): 1}}, ensure_ascii=False)

    def read(self, reply: str) -> dict[Any, float]:
        """A move that is left out has probability 0. Nothing but rounding is put right."""
        stated = stated_mappings(reply, KEY)
        if not stated:
            raise IllegalMoveError(f'it holds no JSON object with the key "{KEY}"')
        first, *others = map(self._shares, stated)
        if any(other != first for other in others):
            raise IllegalMoveError("it gives more than one set of probabilities")
        return first

    def _shares(self, pairs: Sequence[tuple[Any, Any]] | None) -> dict[Any, float]:
        if not pairs:
            legal = series("en", "or", map(quoted, self._labels[:3]))
            raise IllegalMoveError(f'"{KEY}" must be an object that gives moves, such as {legal}, a number each')
        shares: dict[Any, float] = {}
        for label, value in pairs:
            move = self.kind.from_json(label)
            if move in shares:
                raise IllegalMoveError(f"it gives {brief(label)} more than one probability")
            shares[move] = _probability(label, value)
        total = math.fsum(shares.values())
        if abs(total - 1) > min(_MOST_ROUNDING, _ROUNDING * sum(map(bool, shares.values()))) + 1e-9:
            raise IllegalMoveError(f"its probabilities add up to {total:g}, and must add up to 1")
        return {move: shares.get(move, 0.0) / total for move in self.options}


def _probability(label: Any, value: Any) -> float:
    """A number from 0 to 1. Sloppy JSON gives it as text."""
    try:
        share = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        share = math.nan
    if not 0 <= share <= 1:
        raise IllegalMoveError(f"the probability of {brief(label)} is {brief(value)}, and must be a number from 0 to 1")
    return share
