"""All that a seat can be told, as format strings. Every number and label in them comes from the rules."""

import functools
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from arena.common.errors import IllegalMoveError, InputError

Phrases = Mapping[str, str]  # By section and key, as in "replies.choice".

LANGUAGES = ("en", "zh")  # Those in which there are phrases already.
BY_YOU = "_you"  # Ends the key of a variant of a line, for when its `{who}` is the reader.
_SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Phrasebook:
    """The phrases of one game, in one language."""

    def __init__(self, language: str, phrases: Phrases) -> None:
        self.language, self.phrases = language, phrases

    def say(self, key: str, /, **values: object) -> str:
        return self.phrase(key).format(**values)

    def phrase(self, key: str) -> str:
        if key not in self.phrases:
            section = key.partition(".")[0]
            raise InputError(f"this run needs the section {section}, which game.wording lacks; arena wording prints it")
        return self.phrases[key]

    def label(self, name: str) -> str:
        """What a seat is shown for a move, or a part of one, that has this name in the rules."""
        return self.phrases.get(f"labels.{name}", name)

    def series(self, conjunction: str, items: Iterable[str]) -> str:
        """A list in words, such as "a, b or c"."""
        *most, last = items
        return f"{self.say('joins.comma').join(most)}{self.say(f'joins.{conjunction}')}{last}" if most else last

    def paragraph(self, *sentences: str) -> str:
        """Those that aren't empty, each with a capital."""
        return self.say("joins.space").join(text[0].upper() + text[1:] for text in sentences if text)

    def reason(self, error: IllegalMoveError) -> str:
        """Why a reply holds no move. No English is sent back in another language."""
        if isinstance(error, ReplyError) and error.key in self.phrases:
            return self.say(error.key, **error.values)
        return str(error) if self.language == "en" else self.phrases.get("reasons.other", "")


class ReplyError(IllegalMoveError):
    """An illegal move whose reason is a phrase, so that it can be sent back in any wording."""

    def __init__(self, reason: str, /, **values: object) -> None:
        self.key, self.values = f"reasons.{reason}", values
        super().__init__(english().say(self.key, **values))

    def __reduce__(self) -> tuple[Any, ...]:
        return IllegalMoveError, self.args


@functools.cache
def stored_phrases(language: str, folder: Path = Path(__file__).parent) -> dict[str, Any]:
    """What a package keeps in `wording/LANGUAGE.yaml`."""
    return dict(yaml.load((folder / "wording" / f"{language}.yaml").read_bytes(), _SAFE_LOADER))


def shared_phrases(language: str, kinds: Collection[str] | None = None) -> Phrases:
    """The phrases that all games share; or only those that go with some `kinds` of move."""
    return {
        f"{section}.{key}": text
        for section, by_kind in stored_phrases(language).items()
        for kind, phrases in by_kind.items()
        if kinds is None or kind == "any" or kind in kinds
        for key, text in phrases.items()
    }


@functools.cache
def english() -> Phrasebook:
    """The shared phrases alone."""
    return Phrasebook("en", shared_phrases("en"))


def in_section(section: str, phrases: Mapping[str, str]) -> dict[str, str]:
    return {f"{section}.{key}": text for key, text in phrases.items()}
