"""Planted games among the words of a prompt, whose Shapley values are known in closed form."""

import asyncio
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from arena.agents.llm.messages import Reply, Request
from arena.calls.sources import CallSource
from arena.config.loading import load
from arena.config.trust import Trust
from arena.stats.estimates import Estimate
from arena.tasks.attribute.task import Attribution
from scripts.truth import Case, Trials

Game = Callable[[set[str]], bool]  # From the words that are left, to whether the reply is the target.

_LETTERS = "abcdefghijklmnopqrst"


def _attributed(game: Game, words: int, **settings: object) -> Trials:
    """Trials that each give the findings of an attribution, with their `sentences`. No call is stored."""

    async def call(request: Request, status: object) -> Reply:
        return Reply("yes" if game(set(str(request.messages[-1]["content"]).split())) else "no")

    source = cast(CallSource, SimpleNamespace(concurrency=1, caller=lambda lineup, deal: lambda *place: call))
    options = {"prompt": " ".join(_LETTERS[:words]), "by": "words", "target": "yes", "value": "answer", **settings}

    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Any]:
        for seed in seeds:
            given = {"task": "attribute", "model": "openai/planted", "attribute": options, "seed": seed}
            findings = asyncio.run(Attribution(*load(None, given, Trust(lasting=False))).conduct(source))
            yield {**findings, "sentences": " ".join(map(str, Attribution.report(findings).findings))}

    return trials


def _needing(present: str, absent: str = "") -> Game:
    return lambda words: words >= set(present) and not words & set(absent)


def _share(present: int, absent: int) -> float:
    """The Shapley value of a word that `_needing` needs: the chance that it completes them before any absent one."""
    return math.factorial(present - 1) * math.factorial(absent) / math.factorial(present + absent)


def _value(word: str) -> Callable[[Any], Estimate | None]:
    return lambda findings: next(part["value"] for part in findings["parts"] if part["text"] == word)


def _figures(**values: float) -> Mapping[str, tuple[Callable[[Any], Estimate | None], float]]:
    return {f"the value of {word}": (_value(word), value) for word, value in values.items()}


def _named(phrase: str) -> Callable[[Any], str | None]:
    """The one word that a sentence with this phrase names, if it names just one."""

    def read(findings: Any) -> str | None:
        _, _, rest = findings["sentences"].partition(f'{phrase} is "')
        return str(rest[:1]) or None

    return read


def _says_nothing_matters(findings: Any) -> bool | None:
    return "No part makes any difference" in findings["sentences"] or None


_MOST, _AGAINST = _named('"yes"'), _named("against it")

CASES = [
    Case(
        "attribution",
        "two words are needed and two must be absent, with six evaluations a word",
        _attributed(_needing("ab", "cd"), 20, evaluations=120),
        _figures(a=_share(2, 2), c=-_share(2, 2), t=0),
        {"does most": (_MOST, None), "does most against": (_AGAINST, None)},
    ),
    Case(
        "attribution",
        "an interaction that one coalition in 64 shows, at the least budget",
        _attributed(_needing("abc", "def"), 10, evaluations=40),
        _figures(a=_share(3, 3), d=-_share(3, 3), j=0),
        {"nothing matters": (_says_nothing_matters, None), "does most": (_MOST, None)},
    ),
    Case(
        "attribution",
        "the same among 20 words, at the default budget",
        _attributed(_needing("abc", "def"), 20),
        _figures(a=_share(3, 3), d=-_share(3, 3), t=0),
        {"does most": (_MOST, None)},
    ),
    Case(
        "attribution",
        "one word brings the reply unless another is there, and so do three together",
        _attributed(lambda words: _needing("a", "b")(words) or _needing("bcd")(words), 12, evaluations=120),
        _figures(a=1 / 2, b=1 / 3 - 1 / 2, c=1 / 3),
    ),
    Case(
        "attribution",
        "one word is needed, with either of two others",
        _attributed(lambda words: "a" in words and bool(words & {"b", "c"}), 12, evaluations=120),
        _figures(a=2 / 3, b=1 / 6),
        {"does most": (_MOST, "a"), "does most against": (_AGAINST, None)},
    ),
    Case(
        "attribution",
        "Banzhaf values of a rare interaction",
        _attributed(_needing("abc", "de"), 12, evaluations=120, method="banzhaf"),
        _figures(a=1 / 16, d=-1 / 16, l=0),
        {"does most": (_MOST, None)},
    ),
    Case(
        "attribution",
        "TokenSHAP's scores where one word decides",
        _attributed(_needing("a"), 12, evaluations=120, method="tokenshap"),
        _figures(a=1, l=0),
        {"does most": (_MOST, "a")},
    ),
    Case(
        "attribution",
        "TokenSHAP's scores where two words are needed",
        _attributed(_needing("ab"), 10, evaluations=150, method="tokenshap"),
        _figures(a=1 / 2, j=0),
        {"does most": (_MOST, None)},
    ),
]
