"""Games whose words a user may replace, with `game.wording`."""

import functools
from collections.abc import Collection
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from arena.common.errors import InputError
from arena.games.phrasebook import LANGUAGES, Phrasebook, Phrases, shared_phrases

_OMISSIBLE = ("rounds", "round", "story", "unit", "reason")
_READ_WITHOUT_JSON = ("replies.choice", "replies.number", "replies.whole_number", "replies.menu")


class Rewordable(BaseModel):
    """A game of which every word that a seat is told comes from its phrasebook. It goes first among the bases."""

    model_config = ConfigDict(defer_build=True)

    # The keys of the phrases that tell no payoff and ask for nothing, so that a file may leave them empty.
    dispensable: ClassVar[tuple[str, ...]] = ()

    # The kinds of move that it asks for, beside its widest ones, by their names in `wording/`.
    also_asks: ClassVar[tuple[str, ...]] = ()

    # A file, as a user gives it; and here its `language`, and those of its phrases that differ from ours.
    wording: dict[str, str] | None = Field(default=None, description="A file with all that a seat is told.")

    @property
    def usual_language(self) -> str:
        """The language without a file."""
        return "en"

    def own_phrases(self, language: str) -> Phrases | None:
        """The phrases that are this game's own, if it has them in one of the `LANGUAGES`."""
        return super().own_phrases(language)  # type: ignore[misc,no-any-return]  # The game's.

    def usual_phrases(self, language: str, kinds: Collection[str] | None = None) -> Phrases:
        """All that we have for this game in a language, which may be none. See `shared_phrases` for `kinds`."""
        own = self.own_phrases(language) if language in LANGUAGES else None
        return {} if own is None else {**own, **shared_phrases(language, kinds)}

    @functools.cached_property
    def phrasebook(self) -> Phrasebook:
        changes = dict(self.wording or {})
        language = changes.pop("language", self.usual_language)
        return Phrasebook(language, {**self.usual_phrases(language), **changes})

    def omissible_fields(self, key: str) -> Collection[str]:
        """The fields that a file may leave out of a phrase."""
        return (*_OMISSIBLE, "form") if key in _READ_WITHOUT_JSON else _OMISSIBLE

    def further_fields(self, key: str) -> Collection[str]:
        """The fields that a file may add to a phrase."""
        return ("label",) if key == "mixtures.mix_illegal" else ()

    def is_said(self, key: str) -> bool:
        """Whether a phrase may be needed with these parameters."""
        return True

    def check_wording(self, changes: Phrases) -> None:
        """Raise InputError if a wording and the parameters would make one of the two count for nothing."""
        unseen = [key for key in changes if key.startswith("labels.") and not self.is_said(key)]
        if unseen and "language" not in changes:  # A translation has all the labels, whether or not they are shown.
            raise InputError(f"it changes {unseen[0]}, which seats see only under game.labels=named; set that")

    @property
    def rotating_labels(self) -> Collection[str]:
        """The labels that stand for another move from deal to deal."""
        return ()
