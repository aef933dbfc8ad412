"""The fingerprint of a planted player that remembers one round."""

from typing import Any

from scripts.truth import Case, played
from scripts.truth.planted import planted

_CHANCES = {"start": 0.9, "cc": 0.95, "cd": 0.2, "dc": 0.6, "dd": 0.1}


def _move(view: Any, luck: Any) -> int:
    last = view.facts.played[-1:]
    occasion = "cd"[last[0][view.seat]] + "cd"[last[0][1 - view.seat]] if last else "start"
    return int(luck.random() >= _CHANCES[occasion])


def _case(name: str, **settings: Any) -> Case:
    def rate(occasion: str) -> Any:
        return lambda result: result["players"]["a"]["fingerprint"][occasion]

    trials = played(players=[planted("a", _move)], opponents=["random", "tit_for_tat"], **settings)
    return Case("fingerprint", name, trials, {occasion: (rate(occasion), true) for occasion, true in _CHANCES.items()})


CASES = [_case("ten rounds"), _case("noise and a random end", game={"noise": 0.1, "continuation": 0.85})]
