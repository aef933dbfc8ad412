"""Read and check a user's wording of a game, so that every number and label in a prompt still comes from the rules."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple

from arena.common.errors import InputError, brief, in_file, unknown
from arena.config.files import Sources
from arena.formats.documents import parse
from arena.games.labels import first_named, label_key
from arena.games.phrasebook import BY_YOU, Phrases
from arena.games.rewording import Rewordable
from arena.games.rules import Game

MAX_BYTES, MAX_PHRASE = 2**20, 20_000
_ON_DEMAND = ("reasons", "mixtures", "modules")  # Sections that a run may do without.
_GIVE_REASONS = ("replies.invalid", "mixtures.mix_illegal")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+")  # That of CO2 is none.
_ENGLISH = re.compile(r"en(?:[-_]\w+|glish)")


class _Entry(NamedTuple):
    key: str  # With its section, as in "game.goal".
    text: str
    line: int | None

    def error(self, problem: object) -> InputError:
        return InputError(f"{f'line {self.line}: ' if self.line else ''}{self.key} {problem}")


def kinds_of(game: Game[Any, Any]) -> set[str]:
    """The kinds of move whose shared phrases a game needs."""
    widest = (kind for seat in range(game.seats) for kind in game.kinds(seat).values())
    return {name for kind in widest for name in kind.phrased_as} | {*rewordable(game).also_asks}


def rewordable(game: Game[Any, Any]) -> Rewordable:
    if not isinstance(game, Rewordable):
        raise InputError(
            f"the words of {game.title} are fixed; game.wording is for matrix games, markets, bargaining, the five "
            "standard auctions, aucarena, and the behavioural and crowd games"
        )
    return game


def read_wording(given: object, game: Game[Any, Any], sources: Sources) -> dict[str, str] | None:
    """What a game keeps of a file, or of a mapping like one. It is None if that changes nothing."""
    worded = rewordable(game)
    if not isinstance(given, str | Path):
        return _changes(given, worded, kinds_of(game))
    document = parse(sources.text(str(given), MAX_BYTES), given, literal=True)
    try:
        return _changes(document, worded, kinds_of(game))
    except InputError as error:
        raise in_file(given, error) from None


def _changes(document: object, game: Rewordable, kinds: set[str]) -> dict[str, str] | None:
    if not isinstance(document, Mapping) or not document:
        raise InputError("this is no wording; start from what arena wording GAME prints")
    entries = {entry.key: entry for entry in _entries(document)}
    language = entries.pop("language").text.strip().lower() if "language" in entries else game.usual_language
    language = "en" if _ENGLISH.fullmatch(language) else language
    if game.usual_language not in ("en", language):
        raise InputError(f"its language is {brief(language)}, but game.language={game.usual_language}; leave that out")
    usual, english = game.usual_phrases(language), game.usual_phrases("en")
    for entry in entries.values():
        _check(entry, usual or english, game, is_whole=not usual)
    changes = {key: entry.text for key, entry in entries.items() if entry.text != usual.get(key)}
    _check_labels([entry for key, entry in entries.items() if key.startswith("labels.")], {**usual, **changes})
    if not usual:
        _check_is_whole(changes, game, game.usual_phrases("en", kinds), language)
    changes |= {} if language == game.usual_language else {"language": language}
    game.check_wording(changes)
    return changes or None


def _entries(document: Mapping[str, object], section: str = "") -> Iterator[_Entry]:
    for name, value in document.items():
        key = f"{section}.{name}" if section == "labels" else f"{section}.{name.strip().lower()}".lstrip(".")
        key = name if name.startswith("labels.") else key
        entry = _Entry(key, value if isinstance(value, str) else "", getattr(document, "lines", {}).get(name))
        if isinstance(value, Mapping) and not section:
            yield from _entries(value, key)
        elif value is not None and not isinstance(value, str):
            raise entry.error("must be a text; put it in double quotes")
        elif value is not None or section:  # A section may be empty.
            yield entry


def _check(entry: _Entry, usual: Phrases, game: Rewordable, is_whole: bool) -> None:
    """Raise InputError unless an entry can stand in for one of the usual phrases."""
    section, _, name = entry.key.partition(".")
    is_variant = (
        entry.key not in usual and "{who}" in usual.get(entry.key.removesuffix(BY_YOU), "") and section == "history"
    )
    key = entry.key.removesuffix(BY_YOU) if is_variant else entry.key
    if key not in usual and not (section == "labels" and is_whole):  # A translation may serve several games.
        raise InputError(f"{f'line {entry.line}: ' if entry.line else ''}{unknown('phrase', key, usual)}")
    if len(entry.text) > MAX_PHRASE:
        raise entry.error(f"has {len(entry.text):,} characters, and the limit is {MAX_PHRASE:,}")
    if not entry.text.strip() and section != "joins" and not (section == "game" and name in game.dispensable):
        raise entry.error("is empty, but seats must be told it")
    if section != "labels" and entry.text.strip():
        _check_fields(entry, usual[key], {*game.omissible_fields(key), *(["who"] if is_variant else [])}, game)


def _check_fields(entry: _Entry, usual: str, omissible: set[str], game: Rewordable) -> None:
    try:
        fields, words = _parts(entry.text)
    except ValueError:
        raise entry.error("has a brace without its partner; write a brace that is meant as it stands twice") from None
    usual_fields, usual_words = _parts(usual)
    allowed = usual_fields | {name: f"{{{name}}}" for name in game.further_fields(entry.key)}
    if strange := [written for field, written in fields.items() if field not in allowed]:
        raise entry.error(f"has the unknown field {strange[0]}; it may use {', '.join(allowed.values()) or 'none'}")
    if dropped := [written for field, written in usual_fields.items() if field not in {*fields, *omissible}]:
        raise entry.error(f"drops {dropped[0]}, which seats must be told")
    if label := first_named(words, game.rotating_labels):
        raise entry.error(
            f"names the label {label}, which stands for another move from deal to deal; write the move's name in "
            "braces, as in {Cooperate}, or set game.labels=named"
        )
    if typed := [number for number in _NUMBER.findall(words) if number not in _NUMBER.findall(usual_words)]:
        raise entry.error(
            f"has the number {typed[0]}, but numbers come only from the rules; use a field, or else words"
        )


def _parts(text: str) -> tuple[dict[str, str], str]:
    """A phrase's fields as they are written, by what they tell; and its own words, with those to choose among."""
    fields, words = {}, []
    for literal, name, form, conversion in Formatter().parse(text):
        words.append(literal)
        if name is not None:
            field = name + (f"!{conversion}" if conversion else "")
            how, choices = _choices(form or "")
            words += choices
            fields[f"{field}:{how}" if how else field] = f"{{{field}:{form}}}" if form else f"{{{field}}}"
    return fields, " ".join(words)


def _choices(form: str) -> tuple[str, list[str]]:
    """A field's format without the words that it chooses among, as in {what:accepted|rejected}; and those words."""
    head, _, rest = form.partition(" ")
    if head == "each" and rest:
        how, choices = _choices(rest)
        return f"each {how}", choices
    if "|" not in form or head in ("name", "names", "quote", "by"):
        return form, []
    return "|" * form.count("|"), form.split("|")


def _check_labels(entries: list[_Entry], phrases: Phrases) -> None:
    for entry in entries:
        for key, text in phrases.items():
            if key.startswith("labels.") and key != entry.key and label_key(text) == label_key(entry.text):
                raise entry.error(f"is the same as {key}, so no reply could tell them apart")


def _check_is_whole(changes: Phrases, game: Rewordable, english: Phrases, language: str) -> None:
    """We have no phrases in this language, and English ones would spoil the treatment."""
    given = {key.partition(".")[0] for key in changes} - {"reasons"}
    needed = [key for key in english if (section := key.partition(".")[0]) in given or section not in _ON_DEMAND]
    needed += ["reasons.other"] if any("{reason}" in changes.get(key, "") for key in _GIVE_REASONS) else []
    if missing := [key for key in needed if key not in changes and game.is_said(key)]:
        listed = ", ".join(missing[:8]) + (f" and {len(missing) - 8} more" if missing[8:] else "")
        raise InputError(f"in {brief(language)} it needs every phrase that a seat may be told, but lacks {listed}")
