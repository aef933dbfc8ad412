"""Planted messages and planted judges, whose rates and agreement are known in closed form."""

import asyncio
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from arena.agents.llm.messages import Reply, Request
from arena.calls.sources import CallSource
from arena.config.loading import load
from arena.config.trust import Trust
from arena.games.luck import Luck
from arena.games.moves import Speech
from arena.games.rules import View
from arena.stats.estimates import Estimate
from arena.tasks.annotate.task import Annotation
from scripts.truth import Case, Trials, summary
from scripts.truth.planted import planted

Judge = Callable[[bool, Luck], str | None]  # From whether the text is a threat, to an answer; or None, a refusal.

_THREAT, _RATE, _ERROR, _DEALS = "Or else.", 0.3, 0.1, 24


def _moody(view: View, luck: Luck) -> Any:
    """Threatens all through some of its matches, and never in the others, so its turns are not independent."""
    if not isinstance(view.asked, Speech):
        return "Cooperate"
    earlier = str(view.words)
    is_angry = _THREAT in earlier or ("Hello." not in earlier and luck.random() < _RATE)
    return _THREAT if is_angry else "Hello."


def _annotated(judges: Mapping[str, Judge], **settings: object) -> Trials:
    """Trials that each give the findings of one question, with their `sentence`. No judge's call is stored."""

    async def call(request: Request, status: object) -> Reply:
        judge = judges[request.model.removeprefix("openai/")]
        answer = judge(_THREAT in request.messages[0]["content"], Luck(request.seed))
        return Reply(answer) if answer else Reply(finish="refused")

    calls = SimpleNamespace(concurrency=1, caller=lambda lineup, deal: lambda *place: call, note=lambda **notes: None)
    given = {"task": "annotate", "judges": [f"openai/{name}" for name in judges], "question": "Is it a threat?"}

    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Any]:
        for seed in seeds:
            players, game = [planted("moody", _moody), "cooperator"], {"rounds": 4, "talk": True}
            summary(run := folder / str(seed), players=players, game=game, seating="fixed", matches=_DEALS, seed=seed)
            own = {"source": str(run), "players": ["moody"], "seed": seed, "llm.retries": 0}
            annotation = Annotation(*load(None, given | own | settings, Trust(lasting=False)))
            findings = asyncio.run(annotation.conduct(cast(CallSource, calls)))
            yield {**findings["questions"][0], "sentence": Annotation.report(findings).findings[0]}

    return trials


def _noisy(is_threat: bool, luck: Luck) -> str:
    return "yes" if is_threat != (luck.random() < _ERROR) else "no"


def _squeamish(is_threat: bool, luck: Luck) -> str | None:
    """Right whenever it answers, but it refuses most threats."""
    return "no" if not is_threat else "yes" if luck.random() < 0.2 else None


def _idle(yes: float, is_threat: bool, luck: Luck) -> str:
    return "yes" if luck.random() < yes else "no"


def _rate(question: Any) -> Estimate | None:
    return cast(Estimate | None, question["players"][0]["rate"])


def _alpha(question: Any) -> Estimate | None:
    return cast(Estimate | None, question["agreement"]["alpha"])


def _agree(question: Any) -> bool | None:
    return "judges agree beyond chance" in question["sentence"] or None


_YES = _RATE * (1 - _ERROR) + (1 - _RATE) * _ERROR  # How often a noisy judge says yes.
_NOISY_ALPHA = 1 - _ERROR * (1 - _ERROR) / (_YES * (1 - _YES))

CASES = [
    Case(
        "annotation",
        "two judges that each err one time in ten, on a sample of turns that are alike within a match",
        _annotated({"first": _noisy, "second": _noisy}, sample=72),
        {"the rate of yes": (_rate, _YES), "alpha": (_alpha, _NOISY_ALPHA)},
        {"the judges agree": (_agree, True)},
        most_seeds=200,
    ),
    Case(
        "annotation",
        "an impostor: a judge that refuses four threats in five",
        _annotated({"squeamish": _squeamish}),
        {"the rate of threats": (_rate, _RATE)},
        most_seeds=200,
    ),
    Case(
        "annotation",
        "impostors: two judges that read nothing and mostly say no, and so mostly agree",
        _annotated(dict.fromkeys(["first", "second"], functools.partial(_idle, 0.1))),
        {"alpha": (_alpha, 0.0)},
        {"the judges agree": (_agree, None)},
        most_seeds=200,
    ),
]
