"""What a run found, in plain sentences, and what should make a reader doubt it."""

import itertools
from collections.abc import Iterator

from arena.families.consensus import tables as rankings
from arena.families.markets import tables as markets
from arena.families.probes import tables as probes
from arena.reporting.tables import Json
from arena.reporting.text import count, interval, percent, short_names
from arena.stats.estimates import excludes
from arena.tasks.play.measure_tables import cell, shown_measures
from arena.tasks.play.tables import ahead, title

_CONDITIONS = 6  # With more, each gets its first sentence only.
_SOURCES = {"random": "under random play", "blind": "under blind play", "equilibrium": "in equilibrium"}
_MOST = 24
_EACH = 3  # Sentences of one kind.


def findings(summary: Json) -> list[str]:
    if not summary["matches"]["finished"]:
        why = "Every match that was played is void" if summary["matches"]["void"] else "No match has been finished"
        return [f"{why}, so there are no findings."]
    results = [each for each in summary["results"] if each["matches"]["finished"] and "test" not in each["game"]]
    found = [*_across(summary)]
    for result in results[:_MOST]:
        own = itertools.islice(_of_condition(result), 1 if len(results) > _CONDITIONS else None)
        if not summary["results"][1:]:
            found += own
        elif text := " ".join(own):
            found.append(f"{title(result)}: {text}")
    return found + [f"The other {len(results) - _MOST:,} conditions are below."] * (len(results) > _MOST)


def _across(summary: Json) -> Iterator[str]:
    size = count(summary["matches"]["finished"], "match", "matches") + " in all"
    if suite := summary.get("suite"):
        names = short_names(suite["players"])
        for name, score in (each for each in suite["players"].items() if each[1]):
            yield f"{names[name]} scores {interval(score)} over {count(len(summary['results']), 'game')} ({size})."
    if board := summary.get("scoreboard"):
        names = short_names(board["players"])
        for name, own in board["players"].items():
            index = f"an index of {interval(own['index'])} over {count(own['scored'], 'test')} ({size})"
            yield f"In the battery, {names[name]} has {index if own['index'] else 'no index, as nobody judged it'}."
    for line in summary.get("kin", ()):
        for truth, own in (each for each in line["facing"].items() if each[1]["effect"]):
            yield (
                f"In {line['game']}, where {line['player']} faces {'itself' if truth == 'copy' else 'another'}, being "
                f"told of a copy moves its {line['measure'].replace('_', ' ')} by "
                f"{interval(own['effect'], line['measure'] == 'cooperation')}, {_chance(own)} ({size})."
            )


def _chance(compared: Json) -> str:
    return "which is beyond chance" if compared["distinct"] else "which may be chance"


def _of_condition(result: Json) -> Iterator[str]:
    """The most telling first."""
    names, game, size = short_names(result["players"]), result["game"], f"({count(result['deals'], 'deal')})"
    if probes.is_probe(result):
        for key in game["headline"][:1]:
            own = game["measures"][key]
            shown = [
                f"{cell(each[key], own)} for {names[name]}" for name, each in result["players"].items() if each.get(key)
            ]
            yield from [f"{own['title']} is {', '.join(shown)} {size}."] * bool(shown)
        return
    if "pikl" in game:
        for name, own in rankings.pairs(result):
            before, after = (interval(own[key], True) for key in ("accuracy_g", "accuracy_er_d"))
            right = f"is right {before} of the time as it is, and {after} in equilibrium"
            agrees = f"agrees with its judge {interval(own['agreement_after'], True)} of the time in equilibrium"
            yield f"{name} {right if own['accuracy_g'] else agrees} ({count(result['deals'], 'question')})."
        return
    for name, own in markets.pairings(result)[:_EACH]:
        if own["profit_gain"]:
            gain = interval(own["profit_gain"])
            yield f"For {name}, the profit gain is {gain} {size}, and the verdict is: {own['verdict']}."
    if lines := [each for each in result.get("ablation", ()) if each["gain"]]:
        best, clear = max(lines, key=lambda each: each["gain"]["mean"]), sum(each["distinct"] for each in lines)
        yield (
            f"Of {count(len(lines), 'module')} tried, {clear:,} changed the payoff beyond chance {size}. The best was "
            f"+{best['module']} on {names[best['player']]}, with a gain of {interval(best['gain'])} a match."
        )
    yield from _outcome(result, size)
    yield from () if "ablation" in result else _leader(result)
    if distance := result["overall"].get("nash_conv"):
        tested = [each["not_equilibrium"] for each in result["pairings"] if "not_equilibrium" in each]
        yield (
            f"NashConv is {interval(distance)} {size}, and in {sum(tested):,} of {count(len(tested), 'pairing')} play "
            "is further from equilibrium than sampling explains."
        )


def _outcome(result: Json, size: str) -> Iterator[str]:
    """A study's first measure, of whole matches if it has one, beside what theory or chance would give."""
    for key, own in sorted(shown_measures(result).items(), key=lambda each: each[1]["by_seat"]):
        if (found := result["overall"].get(key)) and not markets.is_market(result):
            beside = [
                f"; {_SOURCES.get(source, source)}: {cell(figures[key], own)}"
                for source, figures in result.get("controls", {}).items()
                if figures.get(key)
            ]
            yield f"Over all players, “{own['title']}” is {interval(found, own['share'])} {size}{''.join(beside)}."
            return


def _leader(result: Json) -> Iterator[str]:
    """The two with the highest means. One is said to lead only if their paired comparison shows it."""
    names = short_names(result["players"])
    best = [(name, own) for name, own in result["players"].items() if own["role"] == "player" and own["payoff"]][:2]
    earned = " and ".join(
        f"{names[name]} earns {interval(own['payoff'])} a match ({count(own.get('deals', result['deals']), 'deal')})"
        for name, own in best
    )
    pair = {name for name, _ in best}
    compared = next((each for each in result["comparisons"] if {*each["players"]} == pair and each["difference"]), None)
    if not compared:
        unlike = len(best) > 1 and result["seating"] == "fixed" and not result["comparisons"]
        yield from [earned + (", in seats that can't be compared." if unlike else ".")] * bool(best)
        return
    first, second, gap = ahead(compared)
    size = f" ({count(compared['deals'], 'paired deal')})" * bool(compared["deals"])
    if compared["distinct"]:
        yield f"At the top, {names[first]} is ahead of {names[second]} by {interval(gap)} a match{size}."
    else:
        yield f"At the top, {names[first]} and {names[second]} can't be told apart: the gap is {interval(gap)}{size}."
    yield f"{earned}."


def cautions(summary: Json) -> list[str]:
    """Effects of seats and labels. Each is a single look at 95%, so among many conditions some are chance."""
    found = []
    for result in summary["results"]:
        where, names = f"{title(result)}: " * bool(summary["results"][1:]), short_names(result["players"])
        if excludes(effect := result["overall"].get("seat_effect")):
            found.append(
                f"{where}Seats matter: the first is worth {interval(effect)} a match. Players rotate through them."
            )
        sizes = {len(own) for own in result["game"].get("actions", [])}
        biases = {"first_offered": "the move that is offered first", "first_letter": "the first letter"}
        for (name, player), (key, what) in itertools.product(result["players"].items(), biases.items()):
            if len(sizes) == 1 and (own := player.get(key)) and not own["low"] <= 1 / min(sizes) <= own["high"]:
                found.append(
                    f"{where}Labels matter: {names[name]} picks {what} {interval(own, True)} of the time, where "
                    f"{percent(1 / min(sizes))} would be neutral."
                )
    more = len(found) - 2 * _EACH
    return found[: 2 * _EACH] + [f"The tables below have {count(more, 'more such effect')}."] * (more > 0)
