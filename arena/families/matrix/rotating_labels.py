"""Refuse a user's words that name a letter, since it stands for one move in some deals and for another in the rest."""

import re
from collections.abc import Iterator, Sequence

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import literal_texts
from arena.agents.player import Player
from arena.common.errors import InputError
from arena.games.labels import first_named
from arena.games.matrix.repeated import RepeatedGame

_INITIAL = re.compile(r"(?<= are )[A-Z][a-z]+ [A-Z]\. (?=[A-Z][a-z])")  # As in "You are John F. Kennedy".


def check_users_words(game: RepeatedGame, players: Sequence[Player]) -> None:
    for model in (player for player in players if isinstance(player, ModelPlayer)):
        for where, text in _texts(game, model):
            if label := first_named(text, game.rotating_labels):
                letters = ",".join(game.choice(0).shown)
                raise InputError(
                    f"{where} names the label {label}, which stands for another move from deal to deal; fix the labels "
                    f"with game.labels=[{letters}], or in a template write {{{{ labels.{game.table.actions[0][0]} }}}}"
                )


def _texts(game: RepeatedGame, model: ModelPlayer) -> Iterator[tuple[str, str]]:
    """Each with where it stands."""
    yield "game.story", game.story
    yield "llm.system", model.given.system or ""
    yield "llm.persona", _INITIAL.sub("", model.given.persona or "")
    for line, text in literal_texts(model.given.template or ""):
        yield f"line {line} of llm.template", text
