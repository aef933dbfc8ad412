"""What players left on the table, and which pairings are equilibria of the whole match, in tables and in words."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from arena.reporting.cells import Cell, Interval, Joined, text_of
from arena.reporting.conditions.results import GAIN, ConditionResult
from arena.reporting.drawing import INTERVAL, intervals
from arena.reporting.report import Finding, Term
from arena.reporting.tables import Table
from arena.reporting.text import between, figure, interval, percent, plain, points, seat_name, series
from arena.stats.estimates import Estimate, is_certain

MOST_NAMED = 3  # The most players that get a finding each.
TITLE = "Best-reply gain"
GLOSSARY: list[Term] = [
    (
        TITLE,
        "The points that a player would add in a match by the best reply to its opponents. In a Nash equilibrium it "
        "is 0 for everyone.",
    )
]
_VERDICTS = {True: "yes", False: "no", None: "can't tell"}
_SHOWN_SEATS = 4


def has_gains(result: ConditionResult) -> bool:
    return any(any(pairing.gains) for pairing in result.pairings.values())


def gain_cell(gain: Estimate | None, is_bounded: bool = False) -> Cell:
    """A gain against a rival whose strategy isn't known shows its ends alone, since its mean rests on a guess."""
    if gain is None:
        return "unknown"
    if not is_bounded or is_certain(gain):
        return Interval(gain)
    ends = f"{figure(gain['low'], gain['high'])} to {figure(gain['high'])}"
    return Joined([("", Interval(gain))], ends)


def player_gain_cell(result: ConditionResult, name: str, rivals: str | None = None) -> Cell:
    """A player's gain over all its matches, or against the rivals of a line of its `against`."""
    player = result.players[name]
    if not has_gains(result):
        return None
    if rivals is None:
        return gain_cell(player.estimates.get(GAIN), _meets_unknown(result, name))
    is_bounded = _meets_unknown(result, name, rivals if rivals in result.players else None)
    return gain_cell(player.against[rivals].get(GAIN), is_bounded)


def _meets_unknown(result: ConditionResult, name: str | None = None, rival: str | None = None) -> bool:
    """Whether a player, or anyone, meets a strategy that isn't known: at any table, or at those with one rival."""
    return not result.condition.is_exact and any(
        "best" not in facts and name in (None, player)
        for lineup in result.pairings
        if rival is None or set(lineup.players) == {name, rival}
        for player, facts in zip(lineup.players, result.condition.known(lineup), strict=True)
    )


def equilibrium_table(result: ConditionResult) -> Table:
    seats = result.condition.game["seats"] if result.condition.game["seats"] <= _SHOWN_SEATS else 0
    rows: list[list[Cell]] = [
        [
            result.lineup_name(lineup.players),
            *(
                gain_cell(gain, "best" not in known and not result.condition.is_exact)
                for gain, known in zip(pairing.gains[:seats], result.condition.known(lineup), strict=False)
            ),
            _VERDICTS[pairing.equilibrium],
        ]
        for lineup, pairing in result.pairings.items()
        if pairing.matches["finished"]
    ]
    note = "A pairing is an equilibrium if no seat would gain by the best reply, over the whole match."
    if _meets_unknown(result):
        note += (
            " A built-in script's strategy is known. Of any other rival, play shows only a part, so the gain against "
            "it is bounded or unknown; arena audit asks a model for its whole strategy."
        )
    if result.condition.readings and not all(all(pairing.gains) for pairing in result.pairings.values()):
        note += " A gain is unknown if a model wasn't asked wherever a deviation would lead; self_play=true asks it."
    columns = ["Seats", *(f"{seat_name(seat)} would gain" for seat in range(seats)), "Equilibrium?"]
    return Table("Best replies", columns, rows if has_gains(result) else [], note, [lambda: _chart(result)])


def _chart(result: ConditionResult) -> Figure | None:
    rows = [
        (f"{result.names[name]} against {result.names.get(others, others)}", estimates.get(GAIN))
        for name in result.focus
        for others, estimates in result.players[name].against.items()
    ]
    title, unit = "What each would have gained by the best reply", "Best-reply gain, in points a match"
    name = "95% interval, or bounds against an unknown strategy" if _meets_unknown(result) else INTERVAL
    return intervals(rows, title, unit, {"Best reply (0)": 0}, interval=name)[0]


def gain_findings(result: ConditionResult) -> Iterator[Finding]:
    """Each player's own gain; or, of many players, who falls short."""
    names = [name for name in result.focus if result.players[name].estimates["payoff"]]
    if len(names) > MOST_NAMED:
        yield from _shortfalls(result, names)
        return
    names.sort(key=lambda name: result.players[name].estimates.get(GAIN) is None)
    for name in names if has_gains(result) else ():
        player, gain = result.players[name], result.players[name].estimates.get(GAIN)
        rivals = [result.names.get(rival, rival) for rival in player.against if rival not in ("", name)]
        rivals += ["itself"] if len(rivals) < len(player.against) else []
        whom = series(rivals) if 0 < len(rivals) <= MOST_NAMED else "its opponents"
        who, size = result.names[name], result.basis(name)
        if gain is None:
            yield f"How far {who} is from the best reply to {whom} is unknown."
            continue
        if _is_indifferent(result, name):
            yield (
                f"Against {whom}, every strategy earns the same, so these matches can't show how well {who} plays. "
                "arena audit measures its own distance from a Nash equilibrium."
            )
            continue
        if gain["high"] == 0:
            yield f"{who} plays the best reply to {whom}: no other strategy would earn it more."
            continue
        more = "a match more on average" if len(rivals) > 1 else "a match more"
        if is_certain(gain):
            more = f"exactly {points(interval(gain))} {more}"
        elif _meets_unknown(result, name) or result.has_voids(name):
            more = f"{between(gain)} points {more}{size}"
        else:
            more = f"{interval(gain)} points {more}{size}"
        if gain["low"] > 0:
            yield f"{who} falls short of the best reply to {whom}, which would earn it {more}."
            if len(names) == 1 and not _meets_unknown(result, name) and not result.has_voids(name):
                yield from _in_proportion(gain, result)
        else:
            yield f"{who} may or may not be playing the best reply to {whom}, which would earn it {more}."


def _shortfalls(result: ConditionResult, names: Sequence[str]) -> Iterator[Finding]:
    gains = {name: gain for name in names if (gain := result.players[name].estimates.get(GAIN))}
    short = sorted((name for name in gains if gains[name]["low"] > 0), key=lambda name: -gains[name]["low"])
    if short:
        who = (
            f"All {len(names):,} players" if len(short) == len(names) else f"Of {len(names):,} players, {len(short):,}"
        )
        most = text_of(player_gain_cell(result, short[0]))
        yield (
            f"{who} {'fall' if short[1:] else 'falls'} short of the best reply to the opponents: "
            f"{result.names[short[0]]} by {most} points a match{', and the rest as in the table' if short[1:] else ''}."
        )
    elif gains:
        yield f"None of the {len(names):,} players is shown to fall short of the best reply to its opponents."


def _in_proportion(gain: Estimate, result: ConditionResult) -> Iterator[Finding]:
    if payoff_range := result.condition.payoff_range:
        low, high = payoff_range
        yield (
            f"That is {percent(gain['mean'] / (high - low))} of the range of payoffs, which go from {plain(low)} to "
            f"{plain(high)} a match. In a Nash equilibrium it would be 0."
        )


def _is_indifferent(result: ConditionResult, name: str) -> bool:
    """Whether all of a player's strategies are best replies, as they are to a fully mixed equilibrium."""
    return all(
        "best" in facts and math.isclose(facts["best"], facts["worst"], abs_tol=1e-9)
        for lineup in result.pairings
        for player, facts in zip(lineup.players, result.condition.known(lineup), strict=True)
        if player == name
    )


def equilibrium_findings(result: ConditionResult) -> Iterator[Finding]:
    verdicts = Counter(pairing.equilibrium for pairing in result.pairings.values())
    if not has_gains(result):
        return
    if verdicts.keys() == {None}:
        yield "These matches can't tell whether play is a Nash equilibrium."
    elif len(verdicts) == 1:
        where = {1: "Play", 2: "In both pairings, play"}.get(
            verdicts.total(), f"In all {verdicts.total():,} pairings, play"
        )
        yield f"{where} is {'a' if verdicts[True] else 'not a'} Nash equilibrium of the whole match."
    else:
        parts = [f"{word} in {verdicts[verdict]:,}" for verdict, word in _VERDICTS.items() if verdicts[verdict]]
        yield f"Is play a Nash equilibrium of the whole match? Of {verdicts.total():,} pairings: {', '.join(parts)}."
