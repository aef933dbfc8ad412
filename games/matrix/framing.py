"""A matrix game in words. The phrases are data, in `wording/`; every number comes from the game's table."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from arena.common.errors import InputError, unknown
from arena.common.numbers import exact, number
from arena.games.matrix.table import Profile, checked_labels
from arena.games.moves import Choice
from arena.games.phrasebook import LANGUAGES, Phrases, in_section, stored_phrases
from arena.games.rules import Words
from arena.games.text import quoted

if TYPE_CHECKING:
    from arena.games.matrix.repeated import RepeatedGame, SeatHistory

T = TypeVar("T")

# No A or I, which are words, and no C or D, which hint at a move.
_LETTERS = "JFQXHMRVKPTZGLWBEUSNYO"


def own_phrases(game: "RepeatedGame", language: str) -> Phrases:
    stored = stored_phrases(language, Path(__file__).parent)
    names = stored["names"] if game.id else {}  # A user's labels are shown as written.
    labels = {name: names.get(name, name) for actions in game.table.actions for name in actions}
    sentences = {key: text for key, text in stored.items() if isinstance(text, str)}
    unit = stored["units"].get(game.unit, game.unit).replace("{", "{{").replace("}", "}}")
    sentences |= {"unit": unit, "unit_of_one": stored["singular"].get(unit, unit)}
    return in_section("game", sentences) | in_section("labels", labels)


def is_said(game: "RepeatedGame", key: str) -> bool:
    """Whether a phrase may be needed with a game's parameters."""
    is_fixed = game.continuation is None
    needed_if = {
        ("alone",): game.seats == 1,
        ("pair", "other", "they"): game.seats == 2,
        ("group", "player"): game.seats > 2,
        ("once",): is_fixed and game.longest == 1,
        ("rounds",): is_fixed and game.longest > 1,
        ("continues",): not is_fixed,
        ("noise", "you_slipped"): game.noise > 0,
        ("talk", "you", "said", "silent", "ask_message"): game.talk,
    }
    section, _, name = key.partition(".")
    if section == "labels":
        return game.labels == "named"
    return section != "game" or next((is_needed for names, is_needed in needed_if.items() if name in names), True)


class Framing:
    """One presentation of a game: which label each move wears, and the order in which they are offered.

    With k moves, every k consecutive presentations give each move each label and each place once, and every
    k * k of them give each combination once.
    """

    def __init__(self, game: "RepeatedGame", presentation: int) -> None:
        self._game = game
        self._phrasebook = game.phrasebook
        self._story = self._find_story()
        # The names that every seat's moves have, and that can be the field of a phrase.
        self.named_moves = [name for name in game.table.actions[0] if _is_field(name, game.table.actions)]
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

    def as_data(self, facts: "SeatHistory") -> Mapping[str, object]:
        """The `labels`, `payoffs` and `history` that a template gets, all from this seat's side and in its labels."""
        seat = facts.seat

        def cell(profile: Profile) -> dict[str, object]:
            shown = [choice.show(move) for choice, move in zip(self.choices, profile, strict=True)]
            paid = [*map(number, self._game.table.exact[profile])]
            return {"mine": shown.pop(seat), "theirs": shown, "my_payoff": paid.pop(seat), "their_payoffs": paid}

        return {
            "labels": dict(zip(self.choices[seat].labels, self.choices[seat].shown, strict=True)),
            "payoffs": [*map(cell, self._profiles(seat))],
            "history": [{"round": index, **cell(profile)} for index, profile in enumerate(facts.played, 1)],
        }

    def _say(self, key: str, **values: object) -> str:
        return self._phrasebook.say(f"game.{key}", **self._worn, **values)

    @functools.cached_property
    def _worn(self) -> dict[str, str]:
        """The label of each of the `named_moves`."""
        choice = self.choices[0]
        return {name: choice.shown[choice.labels.index(name)] for name in self.named_moves}

    def _find_story(self) -> str:
        story, language = self._game.story, self._phrasebook.language
        stories = stored_phrases(language if language in LANGUAGES else "en", Path(__file__).parent)["stories"]
        if story not in stories and story.isascii() and " " not in story:
            raise unknown("game.story", story, stories)
        if stories.get(story) and language not in LANGUAGES:
            raise InputError(f"game.story={story} is in English; write the story in the file of game.wording")
        return str(stories.get(story, story))

    def _labels(self) -> tuple[tuple[str, ...], ...]:
        game, shape = self._game, self._game.table.shape
        if game.labels == "named":
            return tuple(tuple(map(self._phrasebook.label, labels)) for labels in game.table.actions)
        if game.labels == "neutral":
            letters = game.letters or tuple(_LETTERS)
            if len(letters) < max(shape):
                raise InputError(f"game.letters needs {max(shape)} labels, one for each move")
            return checked_labels([letters[:size] for size in shape], shape, "game.letters")
        if isinstance(game.labels, str):
            raise InputError(f"game.labels is {game.labels!r}; it takes neutral, named or a list such as [J,F]")
        return checked_labels([game.labels] * len(shape), shape, "game.labels")

    def who(self, seat: int) -> str:
        return self._say("other") if self._game.seats == 2 else self._say("player", number=seat + 1)

    def _state_rules(self, seat: int) -> str:
        game = self._game
        others = [other for other in range(game.seats) if other != seat]
        offered = [self._phrasebook.series("or", choice.offered) for choice in self.choices]
        company = {1: "alone", 2: "pair"}.get(game.seats, "group")
        opening = [
            self._say("story", story=self._story),
            self._say(company, number=seat + 1, seats=game.seats),
            self._horizon(),
        ]
        opening.append(self._say("your_options", options=offered[seat]))
        opening += [self._say("their_options", who=self.who(other), options=offered[other]) for other in others]
        opening.append(self._say("at_once") if others else "")
        lines = [self._phrasebook.paragraph(*opening)]
        lines += [self._cell(seat, others, profile) for profile in self._profiles(seat)]
        closing = [
            self._say("noise", percent=number(exact(game.noise) * 100)) if game.noise else "",
            self._say("talk") if game.talk else "",
            self._say("goal", unit=self._unit(is_one=False)),
        ]
        return "\n".join([*lines, self._phrasebook.paragraph(*closing)])

    def _profiles(self, seat: int) -> Iterator[Profile]:
        """All cells of the table, in the order in which a seat is told them."""
        movers = [seat, *(other for other in range(self._game.seats) if other != seat)]
        for moves in itertools.product(*(self.choices[mover].legal for mover in movers)):
            yield (*moves[1 : seat + 1], moves[0], *moves[seat + 1 :])

    def _horizon(self) -> str:
        game = self._game
        if game.continuation is not None:
            return self._say("continues", percent=number(exact(game.continuation) * 100))
        return self._say("once") if game.longest == 1 else self._say("rounds", rounds=game.longest)

    def _unit(self, is_one: bool) -> str:
        return self._say("unit_of_one" if is_one else "unit")

    def _cell(self, seat: int, others: list[int], profile: Profile) -> str:
        amounts = self._game.table.exact[profile]
        paid = [self._say("amount", payoff=number(amount), unit=self._unit(abs(amount) == 1)) for amount in amounts]
        shown = [choice.show(move) for choice, move in zip(self.choices, profile, strict=True)]
        moves = [self._say("you_choose", move=shown[seat])]
        moves += [self._say("they_choose", who=self.who(other), move=shown[other]) for other in others]
        payoffs = [self._say("you_get", payoff=paid[seat])]
        payoffs += [self._say("they_get", who=self.who(other), payoff=paid[other]) for other in others]
        both = self._say("both")
        return self._say("cell", moves=both.join(moves), payoffs=both.join(payoffs))

    def _events(self, facts: "SeatHistory") -> Iterator[str]:
        for index in range(max(len(facts.played), len(facts.messages))):
            for speaker, message in enumerate(facts.messages[index] if facts.messages else ()):
                who = self._say("you") if speaker == facts.seat else self.who(speaker)
                yield self._say("said" if message else "silent", round=index + 1, who=who, text=quoted(message))
            if index < len(facts.played):
                key = (facts.seat, facts.chosen[index], facts.played[index])
                if key not in self._outcomes:
                    self._outcomes[key] = self._outcome(*key)
                yield self._say("event", round=index + 1, outcome=self._outcomes[key])

    def _outcome(self, seat: int, chosen: int, profile: Profile) -> str:
        shown = [choice.show(move) for choice, move in zip(self.choices, profile, strict=True)]
        paid = [*map(number, self._game.table.exact[profile])]
        key = "you_played" if chosen == profile[seat] else "you_slipped"
        moves = [self._say(key, move=shown[seat], chosen=self.choices[seat].show(chosen))]
        for other in range(len(profile)):
            if other != seat:
                who = self._say("they") if len(profile) == 2 else self.who(other)
                moves.append(self._say("they_played", who=who, move=shown[other], payoff=paid[other]))
        return self._say("outcome", moves=self._say("pause").join(moves), payoff=paid[seat])

    def _question(self, facts: "SeatHistory") -> str:
        if facts.over:
            return self._say("over")
        talking = self._game.talk and len(facts.messages) == len(facts.played)
        return self._say("ask_message" if talking else "ask_move", round=len(facts.played) + 1)


def _is_field(name: str, actions: Sequence[Sequence[str]]) -> bool:
    """Whether a move's name can stand for its label in a phrase: it has a capital, and all seats have it alike."""
    return name.isidentifier() and name[0].isupper() and all(own == actions[0] for own in actions)


def _rotated(items: tuple[T, ...], by: int) -> tuple[T, ...]:
    return items[by % len(items) :] + items[: by % len(items)]
