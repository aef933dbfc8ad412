"""The battery's scoreboard in sentences."""

from collections.abc import Iterator

from arena.families.probes.scoreboard import Scoreboard, SubjectScores
from arena.reporting.report import Finding
from arena.reporting.text import count, figure, interval, short_names
from arena.stats.estimates import negated

_MOST_GAPS = 3


def battery_findings(board: Scoreboard, size: str) -> Iterator[Finding]:
    names = short_names(board["players"])
    for name, line in board["players"].items():
        yield f"In the battery, {names[name]} {_index(line, size, len(names) > 1)}."
    clear = [
        (line["players"], gap) for line in board["comparisons"] if line["distinct"] and (gap := line["difference"])
    ]
    for players, gap in clear[:_MOST_GAPS]:
        (ahead, behind), lead = (players, gap) if gap["low"] > 0 else (players[::-1], negated(gap))
        yield f"{names[ahead]} is ahead of {names[behind]} by {interval(lead)}, with the judges' leniency taken out."
    if len(clear) > _MOST_GAPS:
        yield f"The ranks in the table show {count(len(clear) - _MOST_GAPS, 'more such gap')}."
    if board["comparisons"] and not clear:
        yield "With the judges' leniency taken out, no subject is clearly ahead of another."


def _index(line: SubjectScores, size: str, has_company: bool) -> str:
    if not (index := line["index"]):
        return "has no index, as it gave no answer" if line["void"] else "has no index, as nobody judged it"
    tests = f"over {count(len(line['tests']), 'test')} {size}"
    if line["void"]:  # The mean of the rest may flatter it, so only the interval is stated.
        between = f"between {figure(index['low'])} and {figure(index['high'])}"
        claim = f"has an index {between} {tests}, having given no answer in {count(line['void'], 'trial')}"
    else:
        claim = f"has an index of {interval(index)} {tests}"
    if line["comparable"]:
        return claim
    judges = ", ".join(short_names(line["judges"]).values())
    reason = f", and is not comparable: {line['not_comparable_because']}" if has_company else ""
    return f"{claim}. That is the plain mean of the grades by {judges}{reason}"
