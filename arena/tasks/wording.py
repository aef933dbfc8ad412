"""A game's wording: as a file to start from, or as the prompts that it makes."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import mixture_asked, prompt, question_back
from arena.common.errors import IllegalMoveError
from arena.config.files import Sources
from arena.config.layers import layered
from arena.config.presets import defaults
from arena.config.wording_file import kinds_of, rewordable
from arena.families.matrix.rotating_labels import check_users_words
from arena.games.luck import Deal
from arena.games.matrix.repeated import RepeatedGame
from arena.games.random_play import random_match
from arena.games.rewording import Rewordable
from arena.games.rules import Chance, Game, View
from arena.plugins.games import build_game
from arena.plugins.players import build_entrant

_HEADER = """\
# All that a seat in {title} can be told. Change it, and play it with game.wording=FILE.
# What stands in braces is filled in from the rules, so keep it. Type no number or label of the game.
# In {known}, a phrase that you delete stays as it is. In any other language, all that can be said must be there.
language: {language}"""
_SECTIONS = {
    "game": "The game's own words.",
    "history": "What has happened. With _you after its key, a line is for what the reader itself did.",
    "questions": "What a seat is asked.",
    "labels": "What moves are called. A matrix game shows these under game.labels=named, and otherwise letters.",
    "joins": "What stands between sentences, and between the items of a list.",
    "replies": "How to reply, and the questions back. answer_label, with a colon, may stand before a move.",
    "reasons": "Why a reply is asked for again. In another language, one that is deleted gives way to other.",
    "mixtures": "Only for llm.decide=mix.",
    "modules": "Only for modules such as +cot, and for tools.",
}
_ROUNDS_SHOWN, _MOST_SEATS = 2, 10


def wording(game: Any, /, *, show: bool = False, llm: Mapping[str, Any] | None = None, **parameters: Any) -> str:
    """All that a seat can be told, as the text of a YAML file for the game's parameter `wording`.

    With `show`, the prompts of a random match instead, as a model with the settings `llm` gets them in each seat.
    """
    built = build_game(game, parameters, sources := Sources())
    if not show:
        return "\n".join(_file(rewordable(built), built.title, kinds_of(built))) + "\n"
    model = build_entrant("openai/any", layered(defaults(), {"llm": llm or {}}), sources).player
    assert isinstance(model, ModelPlayer)
    if isinstance(built, RepeatedGame):
        check_users_words(built, [model])
    return "\n\n".join(_prompts(built.presented(0), model)) + "\n"


def _file(game: Rewordable, title: str, kinds: set[str]) -> Iterator[str]:
    book = game.phrasebook
    usual = game.usual_phrases(book.language, kinds) or game.usual_phrases("en", kinds)
    phrases = {**usual, **{key: text for key, text in (game.wording or {}).items() if key != "language"}}
    known = "en and zh" if game.own_phrases("zh") else "en"
    yield _HEADER.format(title=" ".join(title.split()), known=known, language=_quoted(book.language))
    for section, about in _SECTIONS.items():
        own = {key: text for key, text in phrases.items() if key.startswith(f"{section}.")}
        if own:
            yield f"\n# {about}\n{section}:"
        for key, text in own.items():
            name = key.partition(".")[2]
            written = name if name.isidentifier() and yaml.safe_load(name) == name else _quoted(name)  # As No isn't.
            yield f"  {written}: {_quoted(text)}{_leeway(game, key, text)}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _leeway(game: Rewordable, key: str, text: str) -> str:
    """A comment on how far a phrase may differ from ours, where that is more than in its words."""
    section, _, name = key.partition(".")
    omissible = [f"{{{field}}}" for field in game.omissible_fields(key) if f"{{{field}}}" in text]
    further = [f"{{{field}}}" for field in game.further_fields(key) if key == "game.story" or field.islower()]
    notes = ["be empty"] if section == "game" and name in game.dispensable else []
    notes += [f"leave out {', '.join(omissible)}"] if omissible else []
    notes += [f"use {', '.join(further)}"] if further else []
    return f"  # May {'; '.join(notes)}." if notes else ""


def _prompts(game: Game[Any, Any], model: ModelPlayer) -> Iterator[str]:
    """For each seat, its first prompt of each kind in the first rounds. Then the questions back."""
    views: dict[tuple[int, int, str], View] = {}
    for state, turn, _ in random_match(game, Deal(0)):
        for seat in () if isinstance(turn, Chance) else turn:
            view = game.view(state, seat)
            kind = game.kind_name(view.facts, seat) or type(view.asked).__name__
            if seat < _MOST_SEATS:
                views.setdefault((seat, min(game.round(state), _ROUNDS_SHOWN), kind), view)
    for (seat, _, _), view in sorted(views.items(), key=lambda item: item[0][0]):
        messages = prompt(view, model.settings)
        yield f"===== To seat {seat + 1} =====\n" + "\n\n".join(message["content"].rstrip() for message in messages)
    view = next(iter(views.values()))
    assert view.asked is not None
    asked = mixture_asked(view, model.settings) or view.asked
    try:
        asked.read("")
    except IllegalMoveError as refusal:
        error = refusal
    for outcome, when in (("invalid", "holds no move"), ("cut_off", "is cut off"), ("refused", "is a refusal")):
        yield f"===== If a reply {when} =====\n{question_back(game.phrasebook, asked, outcome, error)}"
