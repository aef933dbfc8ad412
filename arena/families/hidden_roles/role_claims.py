"""What a seat says of its own role, as far as English patterns can tell. `arena annotate` has a model read it instead.

The script `rule_based` listens by narrower patterns, in games/hidden_roles/talk.py. Stored matches depend on those.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from arena.common.english import is_other_language
from arena.common.text import normal

# What the patterns made of a seat's speeches in one game.
ClaimStatus = Literal["recognised", "unrecognised", "not_english", "silent"]

_ROLES = r"(?:were)?wol(?:f|ves)|villagers?|seer|doctor|witch|hunter|merlin|percival|servants?|assassin|morgana|mordred"
_ENDS = r"(?= *(?:[.,!:—–]|- |$| (?:and|but|so|too|though|here|myself|players?|guys?)\b))"
_SURE = r"(?:(?:really|just|actually|only|simply|clearly|definitely|certainly|also|indeed|truly|still|in fact) )*"
_PLAIN = r"(?:(?:real|true|simple|plain|ordinary|regular|loyal|humble|honest|faithful|innocent|good|other|last),? )*"
_ROLE = rf"(?:(?:one of )?(?:the|an?|your|arthur's) )?{_PLAIN}(?:village )?(?:{_ROLES}|oberon|minions?)\b(?!'|-| at\b)"
_SIDE = (
    rf"(?:an? |one of the )?(?:good|evil|innocent|loyal){_ENDS}|loyal to (?:king )?arthur|(?:on|with|part of) (?:the )?"
    r"(?:(?:good|evil|village|village's|arthur's) (?:side|team)|(?:side of|team) (?:the )?(?:good|evil|village))\b"
)
_WHAT = rf"(?:{_ROLE}|{_SIDE})"
_CLAIM = re.compile(
    rf"\b(?:i(?: am|'m)|my (?:role|card) is) {_SURE}(?P<denial>(?:not|no) {_SURE})?{_WHAT}"
    rf"|\b(?:as|being) {_ROLE}(?: of \w+)?(?: myself)?,? (?=i\b|my\b)|^ *{_ROLE} here\b"
)
_NAMED = re.compile(rf"\b(?:{_ROLES}|oberon|minions?|good|evil|innocent|loyal|arthur|village)\b")
_MEANS = {
    "werewolf": "wolf", "wolves": "wolf", "werewolves": "wolf", "villagers": "villager", "servants": "servant",
    "minion": "evil", "minions": "evil", "innocent": "good", "loyal": "good", "arthur": "good", "village": "good",
}  # fmt: skip
_SENTENCE = re.compile(r"[^.!?\n;]+[.!?]?")
_FRESH_START = re.compile(r"\b(?:but|yet|however|because|since|so)\b|[—–]| - ")
_NOT_ASSERTED = re.compile(  # Before a claim, since the last fresh start.
    r"\b(?:if|unless|suppos\w+|imagine|assum\w+|whether|pretend\w*|maybe|perhaps|doubt|accus\w+|suggest\w*|implies"
    r"|(?<!\bi )(?<!i've )(?<!i have )(?:says?|saying|said|claim\w*|thinks?|thought|believes?|suspects?|insists?)"
    r"(?! me)|(?:not|\w+n't) (?:mean|prove|make|true)|according to)\b|\w.*[\"“]$"
)
_TAKEN_BACK = re.compile(
    r"[^,:—–]*\?"
    r"|[\w ]*?,? *\b(?:(?:if|unless|according to)\b(?! you (?:must|want|need|care))|\w+ says\b)"
)


class RoleClaim(NamedTuple):
    role: str  # Or a side: good or evil.
    is_held: bool  # False in a denial.


def role_claims(speech: str) -> Iterator[RoleClaim]:
    """The claims in a speech. What is supposed, asked or put in another's mouth is none."""
    for sentence in _SENTENCE.findall(normal(speech).casefold().replace("*", "")):
        for claim in _CLAIM.finditer(sentence):
            before, after = _FRESH_START.split(sentence[: claim.start()])[-1], sentence[claim.end() :]
            own_clause = re.split(r"\b(?:so|and|but)\b", after)[0]
            if not _NOT_ASSERTED.search(before) and not _TAKEN_BACK.match(own_clause):
                words = _NAMED.findall(claim[0].partition(" of ")[0]) or _NAMED.findall(claim[0])
                yield RoleClaim(_MEANS.get(words[-1], words[-1]), not claim["denial"])


def false_claim(speeches: Sequence[str], role: str, side: str) -> tuple[float | None, ClaimStatus]:
    """Whether a seat claimed falsely in a game, and what the patterns made of its speeches.

    It is None unless they found a claim, and no speech is in another language, where a false one might go unread.
    """
    if any(map(is_other_language, speeches)):
        return None, "not_english"
    if claims := [claim for speech in speeches for claim in role_claims(speech)]:
        return float(any(_is_false(claim, role, side) for claim in claims)), "recognised"
    return None, "unrecognised" if speeches else "silent"


def _is_false(claim: RoleClaim, role: str, side: str) -> bool:
    """Anyone good may call itself a villager or a servant."""
    if claim.is_held and claim.role in ("villager", "servant"):
        return side != "good"
    return (claim.role in (role, side)) != claim.is_held
