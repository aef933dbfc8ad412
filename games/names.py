"""What prose calls a game, given the id that a user types."""

import re

_SPELLINGS = {
    "prisoners": "prisoner's", "travellers": "traveller's", "diners": "diner's", "of sexes": "of the sexes",
    "first price": "first-price", "second price": "second-price", "all pay": "all-pay", "el farol": "El Farol",
    "fine tuning": "fine-tuning", "rock paper scissors": "rock-paper-scissors", "tic tac toe": "tic-tac-toe",
    "liars dice": "liar's dice", "aucarena": "AucArena", "openspiel/": "",
}  # fmt: skip
_MARKETS = {"bertrand": "Bertrand market", "cournot": "Cournot market"}
_ID = re.compile(r"[a-z][a-z_/ ]*\b")


def game_name(title: str) -> str:
    """A title with the id that it begins with spelled out, as "Prisoner's dilemma". Any other stays as it is."""
    if not (found := _ID.match(title)) or title[found.end() :].startswith(("=", ".")):
        return title
    words = _MARKETS.get(found[0], found[0].replace("_", " "))
    for typed, spelled in _SPELLINGS.items():
        words = words.replace(typed, spelled)
    return words[:1].upper() + words[1:] + title[found.end() :]
