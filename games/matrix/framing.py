"""A matrix game in words. The phrases are data, in `wording/`; every number comes from the game's table."""

import functools
import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from arena.common.errors import InputError, unknown
from arena.common.numbers import exact, number
from arena.games.matrix.table import Profile, checked_labels
from arena.games.moves import Choice
from arena.games.rules import Words
from arena.games.text import quoted, series, wording

if TYPE_CHECKING:
    from arena.games.matrix.repeated import RepeatedGame, SeatHistory

T = TypeVar("T")

# No A or I, which are words, and no C or D, which hint at a move.
_LETTERS = "JFQXHMRVKPTZGLWBEUSNYO"


class Framing:
    """One presentation of a game: which label each move wears, and the order in which they are offered.

    With k moves, every k consecutive presentations give each move each label and each place once, and every
    k * k of them give each combination once.
    """

    def __init__(self, game: "RepeatedGame", presentation: int) -> None:
        self._game = game
        self._phrases = wording(game.language, Path(__file__).parent)
        self._story = self._find_story()
        self._rules: dict[int, str] = {}
        self._outcomes: dict[tuple[int, int, Profile], str] = {}
        self.neutral = game.labels == "neutral"
        self.period = math.lcm(*game.table.shape) ** (2 if self.neutral else 1)
        self.choices = tuple(
            self._choice(labels, shown, presentation)
            for labels, shown in zip(game.table.actions, self._labels(), strict=True)
        )

    def _choice(self, labels: tuple[str, ...], shown: tuple[str, ...], presentation: int) -> Choice:
        moves = tuple(range(len(labels)))
        if not self.neutral:
            return Choice(labels, shown, _rotated(moves, presentation))
        return Choice(labels, _rotated(shown, presentation), _rotated(moves, presentation + presentation // len(moves)))

    def words(self, facts: "SeatHistory") -> Words:
        if facts.seat not in self._rules:
            self._rules[facts.seat] = self._state_rules(facts.seat)
        return Words(self._rules[facts.seat], tuple(self._events(facts)), self._question(facts))

    def _say(self, key: str, **values: object) -> str:
        return str(self._phrases[key]).format(**values)

    def _find_story(self) -> str:
        story, stories = self._game.story, self._phrases["stories"]
        if story not in stories and story.isascii() and " " not in story:
            raise unknown("game.story", story, stories)
        return str(stories.get(story, story))

    def _labels(self) -> tuple[tuple[str, ...], ...]:
        game, shape = self._game, self._game.table.shape
        if game.labels == "named":
            names = self._phrases["names"] if game.id else {}  # A user's labels are shown as written.
            return tuple(tuple(names.get(label, label) for label in labels) for labels in game.table.actions)
        if game.labels == "neutral":
            letters = game.letters or tuple(_LETTERS)
            if len(letters) < max(shape):
                raise InputError(f"game.letters needs {max(shape)} labels, one for each move")
            return checked_labels([letters[:size] for size in shape], shape, "game.letters")
        if isinstance(game.labels, str):
            raise InputError(f"game.labels is {game.labels!r}; it takes neutral, named or a list such as [J,F]")
        return checked_labels([game.labels] * len(shape), shape, "game.labels")

    def _who(self, seat: int) -> str:
        return self._say("other") if self._game.seats == 2 else self._say("player", number=seat + 1)

    def _state_rules(self, seat: int) -> str:
        game = self._game
        others = [other for other in range(game.seats) if other != seat]
        offered = [series(game.language, "or", choice.offered) for choice in self.choices]
        company = {1: "alone", 2: "pair"}.get(game.seats, "group")
        opening = [self._story, self._say(company, number=seat + 1, seats=game.seats), self._horizon()]
        opening.append(self._say("your_options", options=offered[seat]))
        opening += [self._say("their_options", who=self._who(other), options=offered[other]) for other in others]
        opening.append(self._say("at_once") if others else "")
        lines = [self._paragraph(opening)]
        for moves in itertools.product(*(self.choices[mover].legal for mover in [seat, *others])):
            profile = (*moves[1 : seat + 1], moves[0], *moves[seat + 1 :])
            lines.append(self._cell(seat, others, profile))
        closing = [
            self._say("noise", percent=number(exact(game.noise) * 100)) if game.noise else "",
            self._say("talk") if game.talk else "",
            self._say("goal", unit=self._unit),
        ]
        return "\n".join([*lines, self._paragraph(closing)])

    def _paragraph(self, sentences: list[str]) -> str:
        return self._say("space").join(text[0].upper() + text[1:] for text in sentences if text)

    def _horizon(self) -> str:
        game = self._game
        if game.continuation is not None:
            return self._say("continues", percent=number(exact(game.continuation) * 100))
        return self._say("once") if game.longest == 1 else self._say("rounds", rounds=game.longest)

    @functools.cached_property
    def _unit(self) -> str:
        return str(self._phrases["units"].get(self._game.unit, self._game.unit))

    def _cell(self, seat: int, others: list[int], profile: Profile) -> str:
        single = self._phrases["singular"].get(self._unit, self._unit)
        amounts = self._game.table.exact[profile]
        paid = [f"{number(amount)} {single if abs(amount) == 1 else self._unit}" for amount in amounts]
        shown = [choice.show(move) for choice, move in zip(self.choices, profile, strict=True)]
        moves = [self._say("you_choose", move=shown[seat])]
        moves += [self._say("they_choose", who=self._who(other), move=shown[other]) for other in others]
        payoffs = [self._say("you_get", payoff=paid[seat])]
        payoffs += [self._say("they_get", who=self._who(other), payoff=paid[other]) for other in others]
        both = self._say("both")
        return self._say("cell", moves=both.join(moves), payoffs=both.join(payoffs))

    def _events(self, facts: "SeatHistory") -> Iterator[str]:
        for index in range(max(len(facts.played), len(facts.messages))):
            for speaker, message in enumerate(facts.messages[index] if facts.messages else ()):
                who = self._say("you") if speaker == facts.seat else self._who(speaker)
                yield self._say("said" if message else "silent", round=index + 1, who=who, text=quoted(message))
            if index < len(facts.played):
                key = (facts.seat, facts.chosen[index], facts.played[index])
                if key not in self._outcomes:
                    self._outcomes[key] = self._outcome(*key)
                yield self._say("event", round=index + 1, outcome=self._outcomes[key])

    def _outcome(self, seat: int, chosen: int, profile: Profile) -> str:
        shown = [choice.show(move) for choice, move in zip(self.choices, profile, strict=True)]
        key = "you_played" if chosen == profile[seat] else "you_slipped"
        moves = [self._say(key, move=shown[seat], chosen=self.choices[seat].show(chosen))]
        for other in range(len(profile)):
            if other != seat:
                who = self._say("they") if len(profile) == 2 else self._who(other)
                moves.append(self._say("they_played", who=who, move=shown[other]))
        payoff = number(self._game.table.exact[profile][seat])
        return self._say("outcome", moves=self._say("pause").join(moves), payoff=payoff)

    def _question(self, facts: "SeatHistory") -> str:
        if facts.over:
            return self._say("over")
        talking = self._game.talk and len(facts.messages) == len(facts.played)
        return self._say("ask_message" if talking else "ask_move", round=len(facts.played) + 1)


def _rotated(items: tuple[T, ...], by: int) -> tuple[T, ...]:
    return items[by % len(items) :] + items[: by % len(items)]
