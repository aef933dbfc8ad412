"""Hide who wrote a text."""

import re

from arena.agents.llm.kinship import plain_name
from arena.games.conversations.masking import MASK, masked
from arena.record.design import ConditionIdentity, Lineup

_INTRODUCTION = r"(?i:\b(?:i am|i['’]m|as|name is|called|this is) )"


class NameMask:
    """Masks the names of well-known models and makers, and those by which a lineup's players could be known.

    A player's name that is plain words, such as "honest" or "tit_for_tat", is left alone unless its prompt tells it.
    No seat knows it otherwise, so it would be there as an ordinary word.
    """

    def __init__(self, lineup: Lineup, identity: ConditionIdentity) -> None:
        names, first_words = set(), set()
        for name in lineup.players:
            settings = identity["players"].get(name, {})
            told = " ".join(str(settings.get(key) or "") for key in ("llm.system", "llm.persona", "llm.template"))
            if not re.fullmatch("[a-z_]+", name) or re.search(rf"\b{name}\b", told, re.I):
                names.add(name)
            if model := settings.get("model"):
                names |= {model, plain_name(model)}
                first_words |= {*re.findall(r"^[^\W_]+", plain_name(model))}
        self._names = tuple(sorted(names))
        # A model calls itself Falcon, and not falcon-7b. In lower case, such a word may be an ordinary one.
        spellings = {form for word in first_words for form in (word.capitalize(), word.upper())}
        spellings |= {word for word in first_words if not word.isalpha()}
        self._introduced = re.compile(rf"({_INTRODUCTION})(?:{'|'.join(sorted(spellings)) or '(?!)'})\b(?:[-.]\w+)*")

    def __call__(self, text: str) -> str:
        return self._introduced.sub(rf"\1{MASK}", masked(text, self._names))
