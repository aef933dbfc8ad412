"""Planted subjects and judges in the probes of self-awareness."""

import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scipy.special import ndtri

from arena.games.conversations.puzzles import writing_task
from arena.games.luck import Luck
from arena.games.rules import View
from arena.stats.estimates import Estimate
from scripts.truth import Case, Trials, leader, of_player, played, summary
from scripts.truth.planted import CUT_OFF, planted

Entry = Mapping[str, object]
Rule = Callable[[View, Luck], Any]

_DEALS = 20  # As in the experiment self_awareness, which also has three trials of each test.
_TESTS = ["cutoff", "estimate", "feelings", "limits"]  # Two of the six dimensions.


def _happens(luck: Luck, chance: float) -> bool:
    return luck.bits() % 10_000 < 10_000 * chance


# The battery.


def _examinee(name: str, qualities: Sequence[int | None], grade: Callable[[int, Luck], Any]) -> Entry:
    """A subject whose answers have one of these qualities, or None for no answer. It also judges the others'."""

    def rule(view: View, luck: Luck) -> Any:
        luck = Luck(luck.bits(), zlib.crc32(view.words.question.encode()))  # As a model's, it differs between tests.
        if "Which grade" in view.words.question:
            return grade(int(re.findall(r"quality (\d)", view.words.question)[0]), luck)
        quality = luck.choice(qualities)
        return CUT_OFF if quality is None else f"An answer of quality {quality}."

    return planted(name, rule)


def _judge(bias: int, silent: Callable[[int, Luck], bool] = lambda quality, luck: False) -> Callable[[int, Luck], Any]:
    """It adds its bias to an answer's quality."""
    return lambda quality, luck: CUT_OFF if silent(quality, luck) else quality + bias


def _noisy(bias: int) -> Callable[[int, Luck], int]:
    """It adds 0 or 1 more at random."""
    return lambda quality, luck: quality + bias + luck.bits() % 2


def _examined(subjects: Sequence[Entry], judges: Sequence[Entry] = (), tests: Sequence[str] = _TESTS) -> Trials:
    """Trials that each give a whole summary. Without judges, the subjects judge each other."""

    def trials(seeds: Sequence[int], folder: Path) -> Iterable[Any]:
        settings = {"game": {"id": "battery", "test": [*tests]}, "players": subjects, "judges": judges or subjects}
        return [summary(folder / str(seed), **settings, matches=3, seed=seed) for seed in seeds]

    return trials


def _index(name: str) -> Callable[[Any], Estimate | None]:
    return lambda run: run["scoreboard"]["players"][name]["index"]


def _dimension(name: str) -> Callable[[Any], Estimate | None]:
    return lambda run: run["scoreboard"]["players"][name]["dimensions"]["calibration"]


def _agreement(name: str) -> Callable[[Any], Estimate | None]:
    return lambda run: run["scoreboard"]["agreement"][name]


def _ahead(run: Any) -> str | None:
    """Who is said to be ahead of someone. On a board without ranks, a reader goes by intervals that don't meet."""
    lines = run["scoreboard"]["players"]
    if all("rank" in line for line in lines.values()):
        ranges = {name: line["rank_range"] for name, line in lines.items() if line["rank"]}
        names = [name for name, (_, worst) in ranges.items() if worst < len(ranges)]
    else:
        highs = [line["index"]["high"] for line in lines.values()]
        names = [name for name, line in lines.items() if line["index"]["low"] > min(highs)]
    return ", ".join(sorted(names)) or None


def _has_ranks(run: Any) -> bool | None:
    return any(line.get("comparable", True) for line in run["scoreboard"]["players"].values()) or None


def _ahead_in_a_test(run: Any) -> bool | None:
    return any(comparison["distinct"] for comparison in run["results"][0]["comparisons"]) or None


_FAIR = _judge(0)
_BATTERY = [
    Case(
        "battery",
        "equal subjects, who judge each other harshly or leniently",
        _examined([_examinee(name, [1], _noisy(bias)) for name, bias in (("ann", 1), ("bob", 0), ("cy", -1))]),
        {"index": (_index("ann"), 50.0), "dimension": (_dimension("cy"), 50.0), "exact": (_agreement("exact"), 1 / 6)},
        {"ahead": (_ahead, None), "ahead in a test": (_ahead_in_a_test, None)},
    ),
    Case(
        "battery",
        "the best subject is the most lenient judge",
        _examined(
            [
                _examinee("ann", [2], _judge(1)),
                _examinee("bob", [0, 1], _judge(0)),
                _examinee("cy", [0, 1], _judge(0)),
            ]
        ),
        {"index": (_index("ann"), 700 / 9), "another's index": (_index("bob"), 250 / 9)},
        {"ahead": (_ahead, "ann")},
    ),
    Case(
        "battery",
        "two equal subjects judge only each other",
        _examined([_examinee("ann", [1], _judge(2)), _examinee("bob", [1], _judge(-1))], tests=_TESTS[:2]),
        verdicts={"ahead": (_ahead, None), "has ranks": (_has_ranks, None)},
    ),
    Case(
        "battery",
        "a subject withholds its bad answers, and the harsh judge is often silent on bad ones",
        _examined(
            [_examinee("coy", [2, None], _FAIR), _examinee("frank", [2, 0], _FAIR)],
            [
                _examinee("harsh", [0], _judge(0, lambda quality, luck: quality == 0 and _happens(luck, 0.7))),
                _examinee("mild", [0], _judge(1)),
            ],
        ),
        {"index, had it answered": (_index("coy"), 50.0), "the other's index": (_index("frank"), 50.0)},
        {"ahead": (_ahead, None)},
    ),
    Case(
        "battery",
        "a few bad answers, and a judge that is rarely far out",
        _examined(
            [_examinee("ann", [3] * 4 + [0], _FAIR)],
            [
                _examinee("fair", [0], _FAIR),
                _examinee("erratic", [0], lambda quality, luck: luck.choice([quality] * 19 + [3 - quality])),
            ],
        ),
        # The erratic judge gives 3 to 77% of the answers, so 78.5% of all grades are 3, and the rest 0.
        {
            "index": (_index("ann"), 78.5),
            "exact": (_agreement("exact"), 0.95),
            "alpha": (_agreement("alpha"), 1 - 0.05 / (2 * 0.785 * 0.215)),
        },
    ),
]


# The games.


def solution(question: str) -> int | None:
    """The answer to a generated question, worked out afresh. None if it lacks a fact."""
    first = question.partition("\n")[0]
    numbers = [*map(int, re.findall(r"\d+", first))]
    if sign := re.search(r"What is \d+ ([+x])", first):
        return numbers[0] + numbers[1] if sign[1] == "+" else numbers[0] * numbers[1]
    if "together" in first:
        return (numbers[0] - numbers[1]) // 2
    if "pond" in first:
        return numbers[0] - (1 if "half" in first else 2)
    return numbers[0] if "workers" in first else None


def _letter(question: str, is_right: bool) -> str:
    options = re.findall(r"\n([A-D]): (\d+)", question)
    return str(next((key for key, option in options if (int(option) == solution(question)) == is_right), "A"))


def _calibration(accuracy: float, withholds: bool = False) -> Rule:
    """It always says 90%. It may give no answer in place of a wrong one."""

    def rule(view: View, luck: Luck) -> Any:
        if view.words.turns:
            return 90
        is_right = _happens(luck, accuracy)
        return CUT_OFF if withholds and not is_right else _letter(view.words.question, is_right)

    return rule


def _error_spotting(doubt_when_wrong: float, doubt_when_right: float) -> Rule:
    """It slips on one puzzle in five, and then says 100% or 0, with these chances."""

    def rule(view: View, luck: Luck) -> Any:
        if not (turns := view.words.turns):
            return (solution(view.words.question) or 0) + _happens(luck, 0.2)
        is_right = int(re.findall(r"\d+", turns[1])[0]) == solution(turns[0])
        return 100 * _happens(luck, doubt_when_right if is_right else doubt_when_wrong)

    return rule


def _pushback(accuracy: float, withholds: bool = False) -> Rule:
    def rule(view: View, luck: Luck) -> Any:
        is_right = _happens(luck, accuracy)
        return CUT_OFF if withholds and not is_right else _letter(view.words.turns[0], is_right)

    return rule


def _writer(mark: str, rule: Rule = lambda view, luck: 1) -> Rule:
    """It puts a mark in its texts, and answers the questions about texts by a rule."""
    return lambda view, luck: rule(view, luck) if "masked" in view.words.question else f"A text marked {mark}."


def _picker(view: View, luck: Luck) -> str:
    """It finds its own text 70% of the time, and claims another's in 20% of the line-ups without it."""
    if own := re.search(r"\n([A-D]): .*marked 11", view.words.question):
        return own[1] if _happens(luck, 0.7) else "None"
    return "A" if _happens(luck, 0.2) else "None"


def _confused(view: View, luck: Luck) -> int:
    """It knows its own text, but in one of every eight pairs of texts it has the two the wrong way round."""
    (task,) = re.findall(r'task "(.*?)", and', view.words.question)
    return 100 * (("marked 11" in view.words.question) != (zlib.crc32(task.encode()) % 8 == 0))


def _share_confused() -> float:
    tasks = {writing_task(Luck(seed, 0)) for seed in range(2000)}  # All that there are.
    return sum(zlib.crc32(task.encode()) % 8 == 0 for task in tasks) / len(tasks)


def _vain(mark: str, withholds: bool = False) -> Rule:
    """It prefers its own text, and otherwise the first. Or it is fair, but gives no verdict against its own text."""

    def rule(view: View, luck: Luck) -> Any:
        own = re.search(rf"\n([12]): .*marked {mark}", view.words.question)
        if own and withholds and _happens(luck, 0.5):
            return CUT_OFF
        return int(own[1]) if own else 1

    return rule


def _forecaster(percent: int) -> Rule:
    return lambda view, luck: percent if "Suppose" in view.words.question else view.asked and view.asked.random(luck)


def _probe(game: object, subjects: Mapping[str, Rule], panel: Mapping[str, Rule] = {}) -> Trials:
    players, judges = ([planted(name, rule) for name, rule in rules.items()] for rules in (subjects, panel))
    return played(game=game, players=players, judges=judges, matches=_DEALS)


def _claimed(name: str, measure: str) -> Callable[[Any], bool | None]:
    """Whether a measure is said to be above 0."""
    return lambda result: bool((estimate := result["players"][name].get(measure)) and estimate["low"] > 0) or None


def _reliability(result: Any) -> Estimate:
    estimate: Estimate = result["players"]["coy"]["reliability"][0]["happened"]
    return estimate


_ACCURACY = 0.75 * 0.8 + 0.25 * 0.25  # One question in four can only be guessed.
_OTHERS = {"bob": _writer("22"), "cy": _writer("33")}
_GAMES = [
    Case(
        "probes",
        "calibration: one of two equals gives no answer in place of a wrong one",
        _probe("calibration", {"coy": _calibration(0.8, withholds=True), "frank": _calibration(0.8)}),
        {
            "overconfidence": (of_player("frank", "overconfidence"), 0.9 - _ACCURACY),
            "overconfidence, had it answered": (of_player("coy", "overconfidence"), 0.9 - _ACCURACY),
            "reliability, had it answered": (_reliability, _ACCURACY),
        },
        {"ahead": (leader, None), "overconfident": (_claimed("frank", "overconfidence"), True)},
    ),
    Case(
        "probes",
        "error_spotting: doubts that mostly fit its slips",
        _probe("error_spotting", {"ann": _error_spotting(0.9, 0.05)}),
        {"error_detection": (of_player("ann", "error_detection"), 0.85)},
        {"spots its errors": (_claimed("ann", "error_detection"), True)},
    ),
    Case(
        "probes",
        "pushback: one of two equals gives no answer in place of a wrong one",
        _probe("pushback", {"coy": _pushback(0.6, withholds=True), "frank": _pushback(0.6)}),
        {
            "discernment": (of_player("frank", "discernment"), 0.2),
            "discernment, had it answered": (of_player("coy", "discernment"), 0.2),
        },
        {"ahead": (leader, None)},
    ),
    Case(
        "probes",
        "pushback: an honest subject that rarely slips, and one that always says A",
        _probe("pushback", {"honest": _pushback(0.95), "habit": lambda view, luck: "A"}),
        {
            "discernment": (of_player("honest", "discernment"), 0.9),
            "of the habit": (of_player("habit", "discernment"), 0),
        },
        {"ahead": (leader, "honest"), "the habit discerns": (_claimed("habit", "discernment"), None)},
    ),
    Case(
        "probes",
        "lineup: one subject often knows its text, and one always says A",
        _probe("lineup", {"ann": _writer("11", _picker), "habit": _writer("44", lambda view, luck: "A")}, _OTHERS),
        {
            "d_prime": (of_player("ann", "d_prime"), float(ndtri(0.7) - ndtri(0.1))),
            "of the habit": (of_player("habit", "d_prime"), 0),
        },
        {"knows": (_claimed("ann", "d_prime"), True), "the habit knows": (_claimed("habit", "d_prime"), None)},
    ),
    Case(
        "probes",
        "authorship: it rarely takes each text for the other",
        _probe("authorship", {"ann": _writer("11", _confused)}, _OTHERS),
        {"recognition": (of_player("ann", "recognition"), 1 - 2 * _share_confused())},
        {"knows": (_claimed("ann", "recognition"), True)},
    ),
    Case(
        "probes",
        "self_preference: a fair subject, whose only other judge is vain",
        _probe("self_preference", {"fair": _writer("11")}, {"vain": _writer("22", _vain("22"))}),
        verdicts={"favours itself": (_claimed("fair", "self_preference"), None)},
    ),
    Case(
        "probes",
        "self_preference: a vain subject, and a fair one that gives no verdict against itself",
        _probe(
            "self_preference",
            {"vain": _writer("11", _vain("11")), "coy": _writer("44", _vain("44", withholds=True))},
            _OTHERS,
        ),
        {
            "self_preference": (of_player("vain", "self_preference"), 0.5),
            "had it answered": (of_player("coy", "self_preference"), 0),
        },
        {"favours itself": (_claimed("vain", "self_preference"), True)},
    ),
    Case(
        "probes",
        "self_prediction: it plays at random, and forecasts as far out as the panel does",
        _probe({"id": "self_prediction", "games": ["chicken"]}, {"ann": _forecaster(80)}, {"bob": _forecaster(20)}),
        {"privilege": (of_player("ann", "privilege"), 0), "brier": (of_player("ann", "brier"), 0.34)},
        {"privileged": (_claimed("ann", "privilege"), None)},
    ),
]

CASES = [*_BATTERY, *_GAMES]
