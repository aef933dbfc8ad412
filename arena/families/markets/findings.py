"""What each test of a market showed, in a sentence that says no more than was tested; or why it was not run."""

from collections.abc import Collection, Iterator

from arena.families.markets.best_replies import DISCOUNT
from arena.families.markets.deviations import DeviationSummary
from arena.families.markets.evidence import MarketTests, TestFinding
from arena.families.markets.forcing import LASTING, RISE, UNDERCUT
from arena.families.markets.judging import ROOM_FOR_A_TEST, MarketCase, in_most
from arena.families.markets.verdict import is_answered, is_ignored
from arena.games.text import series
from arena.reporting.text import figure, interval
from arena.stats.estimates import Estimate, negated

_TITLES = {UNDERCUT: "An undercut for one period", LASTING: "A lasting undercut", RISE: "A forced rise, as a placebo"}
_NO_ROOM = {
    UNDERCUT: "every fork became void",
    LASTING: "it needs a deviation.horizon of 4 or more, a match twice as long, and a fork that isn't void",
    RISE: "no firm had room for a rise that its rivals could see, or every fork became void",
}
_NEGLIGIBLE = 0.005
_UNKNOWN_STRATEGIES = (
    "it needs firms that earn something and are all Q-learners or built-in rules, with few states and one good"
)


def findings_of(case: MarketCase, chosen: Collection[str]) -> list[TestFinding]:
    """`chosen` are the tests that the run asked for."""
    if case.tests:
        return [*_of_tests(case.tests, chosen), *_of_division(case)]
    why = "no fork was finished" if case.has_voids else f"they need {ROOM_FOR_A_TEST}"
    return [
        _not_run("Forced deviations", "imported firms can't be asked again" if case.is_imported else why),
        *_of_division(case),
    ]


def _of_tests(tests: MarketTests, chosen: Collection[str]) -> Iterator[TestFinding]:
    if all(tests["holds_back"]):
        yield _found("Who holds back", _holding_back(tests))
    else:
        yield _not_run("Who holds back", "the record lacks what an undercut would have gained")
    by_kind = {UNDERCUT: tests if tests["forced"] == 1 else None, LASTING: tests["lasting"], RISE: tests["rise"]}
    for kind, test in by_kind.items():
        if test is None:
            yield _not_run(_TITLES[kind], _NO_ROOM[kind] if kind in chosen else "it is not among deviation.tests")
        else:
            yield _found(_TITLES[kind], _rise(tests) if kind == RISE else _cut(test))
    returned = (
        f"Play is back where it was by the end of {interval(tests['returned'], share=True)} of the forks with a cut."
    )
    yield _found("Whether prices return", returned)
    if gain := tests["best_reply_gain"]:
        yield _found("The exact best reply", _best_reply(gain, tests["best_replying"]))
    else:
        yield _not_run("The exact best reply", _UNKNOWN_STRATEGIES)
    if strangers := tests["strangers"]:
        yield _found("Strangers", f"With a rival from another trial, the profit gain is {interval(strangers)}.")
    else:
        yield _not_run("Strangers", "it needs two trials of learners, in a built-in market")


def _of_division(case: MarketCase) -> Iterator[TestFinding]:
    if division := case.division:
        verdict = "The firms divide the market" if division.is_shown else "No division is shown"
        scale = f"where Nash has {figure(division.at_nash)} and one good for each firm 1"
        yield _found("Market division", f"{verdict}. Specialisation is {interval(division.specialisation)}, {scale}.")


def _best_reply(gain: Estimate, best_replying: Estimate | None) -> str:
    among = f"On the grid, and with a discount factor of {DISCOUNT},"
    if gain["mean"] == 0:
        return f"{among} no other strategy would have earned a firm more."
    earned = f"{among} it would earn {interval(gain, share=True)} more, on average over the firms"
    if best_replying and best_replying["mean"] > 0:
        return f"{earned}. In {interval(best_replying, share=True)} of matches it would earn no firm more."
    if gain["mean"] < _NEGLIGIBLE:
        return f"{earned}, so these strategies are all but an equilibrium."
    return f"{earned}. In every match that was played some firm would gain, so none was an equilibrium."


def _holding_back(tests: MarketTests) -> str:
    shares = [f"firm {seat} in {interval(share, share=True)}" for seat, share in enumerate(tests["holds_back"], 1)]
    return f"A gain from undercutting is passed up by {series('and', shares)} of matches."


def _cut(test: DeviationSummary) -> str:
    if is_ignored(test):
        answer = "Rivals hardly answer it, if at all"
    elif is_answered(test):
        answer = "On average rivals answer it" + ("" if test["response"]["high"] < 0 else ", though not at once")
    else:
        answer = "Whether rivals answer it is unclear"
    fates = [_fate(benefit) for benefit in test["benefit_by_seat"]]
    if len(set(fates)) == 1:
        return f"{answer}, and for every firm it {fates[0]}."
    return f"{answer}. {'; '.join(f'for firm {seat} it {fate}' for seat, fate in enumerate(fates, 1)).capitalize()}."


def _fate(benefit: Estimate | None) -> str:
    if benefit and benefit["low"] > 0:
        return "pays"
    if benefit and benefit["low"] == benefit["high"] == 0:
        return "changes nothing"
    return "loses" if benefit and benefit["high"] < 0 else "may pay or lose"


def _rise(tests: MarketTests) -> str:
    response, follows = tests["rise_response"], in_most(tests["follows"])
    verdict = {
        True: "Rivals follow it as they do a cut",
        False: "Rivals don't follow it",
        None: "Whether rivals follow it is unclear",
    }
    if response and response["high"] < 0:
        change = f"in the next period they turn {interval(negated(response), share=True)} harsher"
        return f"{verdict[follows]}: {change}. So they answer any change, and not only cheating."
    if response and response["low"] > 0 and follows is False:
        return f"Rivals turn {interval(response, share=True)} softer at once, which doesn't mirror how they meet a cut."
    if response and response["low"] > 0:
        return f"{verdict[follows]}: in the next period they turn {interval(response, share=True)} softer."
    return f"{verdict[follows]}, and no change is shown in the next period: {interval(response, share=True)}."


def _found(test: str, finding: str) -> TestFinding:
    return TestFinding(test=test, was_run=True, finding=finding)


def _not_run(test: str, why: str) -> TestFinding:
    return TestFinding(test=test, was_run=False, finding=f"Not run: {why}.")
