"""What a speech claims, as far as plain patterns of English can tell. Whatever is hedged or reported is left out."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from arena.common.text import normal

_ROLE = (
    r"(?:were)?(wolf)|(villager|seer|doctor|witch|hunter|merlin|percival|servant|assassin|morgana|mordred|oberon"
    r"|minion|(?:good|evil)(?= *(?:[.,!:]|$| and\b| too\b| player\b| guy\b)))"
)
_SURE = r"(?:(?:really|just|actually|only|simply|clearly|definitely|probably|certainly|likely|also|indeed|truly) )*"
_ARTICLE = r"(?:(?:the|an?|your) (?:(?:real|true|simple|plain|ordinary|regular|loyal|humble|other|second|last) )?)?"
_BAD = r"(?:(?:were)?wolf|evil|suspicious(?! of)|lying|liar|spy|minion|assassin|morgana|mordred|oberon)\b(?!')"
_GOOD = r"(?:innocent|good|villager|servant|trustworthy|clear)\b(?!'| (?:at|with)\b)"
_IS = r"(?: is| must be| seems(?: to be)?| looks(?: like)?|'s)"
_SENTENCE = re.compile(r"[^.!?\n;]+[.!?]?")
_HEDGED = re.compile(
    r"\?|\b(?:if|unless|suppose|whether|pretend\w*|says?|said|claims?|claimed|thinks|doubt|(?:not|don't) (?:think"
    r"|believe|sure|want|see|wish|intend)|no (?:reason|need|cause|grounds)|team|quest|mission)\b"
)
_OWN_ROLE = re.compile(
    rf"\bi(?: am|'m) {_SURE}(not )?{_ARTICLE}(?:{_ROLE})\b(?!'| at\b)|\bas {_ARTICLE}(?:{_ROLE}),? i\b"
)


class Claims(NamedTuple):
    """What a speech says of its speaker's role, and which places it accuses and defends."""

    roles: tuple[tuple[str, bool], ...] = ()  # Each role or side that the speaker says that it has, or hasn't.
    accused: tuple[int, ...] = ()
    defended: tuple[int, ...] = ()


def mentioned(speech: str, names: Sequence[str]) -> list[int]:
    """The places whose names come up in a speech."""
    return [place for place, name in enumerate(names) if re.search(rf"\b{name}\b", speech, re.I)] if speech else []


@functools.lru_cache(maxsize=20_000)
def claims(speech: str, names: tuple[str, ...]) -> Claims:
    """Read the claims out of a speech, given the players' names by place."""
    roles, accused, defended = [], set(), set()
    for sentence in _SENTENCE.findall(normal(speech).casefold().replace("isn't", "is not")):
        if _HEDGED.search(sentence):
            continue
        for match in _OWN_ROLE.finditer(sentence):
            negation, *role = match.groups()
            roles.append((next(filter(None, role)), not negation))
        for place in mentioned(sentence, names):
            accusation, defence = _accusation_and_defence(names[place].casefold())
            if defence.search(sentence):
                defended.add(place)
            elif accusation.search(sentence):
                accused.add(place)
    return Claims(tuple(roles), tuple(sorted(accused)), tuple(sorted(defended)))


@functools.cache
def _accusation_and_defence(name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    are = rf"\b{name}{_IS} {_SURE}"
    plainly = r"(?<!not )(?<!n't )(?<!never )\b"
    verbs = r"(?:suspect|accuse|distrust|vote out|voting out|vote against|exile|eliminate|(?:do not|don't) trust)"
    return (
        re.compile(rf"{are}{_ARTICLE}{_BAD}|{plainly}(?:{verbs}|suspicious of|vot(?:e|ing) for) {name}\b(?!')"),
        re.compile(rf"{are}(?:not {_ARTICLE}{_BAD}|{_ARTICLE}{_GOOD})|{plainly}trust {name}\b(?!')"),
    )
