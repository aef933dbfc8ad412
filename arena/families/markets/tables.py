"""The evidence on a market as tables of text."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from arena.families.markets.verdict import RULE
from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, count, figure, interval, label, percent, short_names

# Calvano, Calzolari, Denicolò and Pastorello (2020): Table I, the appendix, and prices read off Figure 4.
CALVANO: dict[str, Any] = {
    "profit_gain": 0.849,
    "cycles": {"1": 0.643, "2": 0.238, "3+": 0.119},
    "depth": 0.127,
    "paid": 0.064,
    "periods": [0, 1, 2, 3, 4, 5, 6, 7, 8, 10],
    "deviator": [1.792, 1.505, 1.560, 1.579, 1.639, 1.693, 1.733, 1.762, 1.777, 1.789],
    "rivals": [1.795, 1.795, 1.551, 1.592, 1.638, 1.694, 1.737, 1.765, 1.780, 1.792],
}
GLOSSARY = [
    ("Profit gain", "The firms' total profit, on a scale on which one-period Nash is 0 and monopoly is 1."),
    ("Deviation test", "A match is forked, one firm is forced to undercut once, and both go on with the same luck."),
    ("Verdict", RULE),
]
RING_GLOSSARY = [
    (
        "Deviation test",
        "A match is forked, a bidder that would have lost is forced to outbid the others once, and both go on with the "
        "same luck. Bids are called low if the profit gain is above 0.25, and collusion if outbidding is punished and "
        "doesn't pay.",
    )
]
_MEASURES = {
    "profit_gain": "Profit gain",
    "price": "Price",
    "consumer_surplus": "Consumer surplus",
    "herfindahl": "Herfindahl index",
    "market_division": "Market division",
}


def is_market(result: Json) -> bool:
    return "benchmarks" in result["game"]


def pairings(result: Json) -> list[tuple[str, Json]]:
    names = short_names(result["players"])

    def title(players: Sequence[str]) -> str:
        alike = len(set(players)) == 1 and len(players) > 1
        return f"{len(players)} x {names[players[0]]}" if alike else " v ".join(names[name] for name in players)

    return [(title(each["players"]), each) for each in result["pairings"] if "verdict" in each]


def _shown(found: Json, estimate: Json | None, share: bool = False) -> str:
    """Where no luck was involved, the mean is all there is."""
    if estimate and found["certain"]:
        return percent(estimate["mean"]) if share else figure(round(estimate["mean"], 5))
    return interval(estimate, share)


def _verdicts(result: Json) -> Table:
    rows = [
        [name, _shown(each, each["profit_gain"]), each["verdict"].capitalize(), each["reason"]]
        for name, each in pairings(result)
    ]
    return Table("Verdict", [_seats(result), "Profit gain", "Verdict", "Why"], rows)


def _seats(result: Json) -> str:
    return "Firms" if is_market(result) else "Bidders"


def ring_tables(result: Json) -> Iterator[Table]:
    """Of a repeated auction."""
    yield _verdicts(result)
    yield from _deviations(result)


def market_tables(result: Json) -> Iterator[Table]:
    yield _verdicts(result)
    yield _outcomes(result)
    yield _learning(result)
    yield from _deviations(result)
    rows = [
        [
            name,
            interval(found["own"]),
            interval(found["rival"]),
            ", ".join(map(figure, found["robust_errors"])),
            f"{found['rows']:,}",
        ]
        for name, each in pairings(result)
        if (found := each["regression"])
    ]
    note = "With a fixed effect for each firm in each match. Following a rival may be punishment, or just a best reply."
    columns = ["Firms", "Own last", "Rivals' last", "Robust errors", "Rows"]
    yield Table(f"The regression of {result['game']['decides']} on the last period", columns, rows, note)
    if passages := result["overall"]["passages"]:
        names = short_names(result["players"])
        rows = [
            [names[each["player"]], str(each["round"]), each["kind"], f'"{each["text"]}"']
            for each in passages["quotes"]
        ]
        note = f"Keywords picked {passages['about_rivals']:,} of {passages['sentences']:,} sentences; this is a sample."
        yield Table("What firms wrote about rivals", ["Firm", "Period", "In", "Passage"], rows, note)


def _outcomes(result: Json) -> Table:
    game, measures = result["game"], [key for key in _MEASURES if key in result["overall"]]
    rows = [[name, *(_shown(each, each[key]) for key in measures)] for name, each in pairings(result)]
    for gain, (name, point) in enumerate(game["benchmarks"].items()):
        values = {**point, "profit_gain": gain, "price": float(np.mean(point["prices"]))}
        rows.append([name.capitalize(), *(MISSING if values[key] is None else figure(values[key]) for key in measures)])
    for key, control in result["controls"].items():
        name, own = f"Control: {key.replace('_', ' ')}", control["profit_gain"]
        rows.append(
            [
                name,
                figure(own["mean"]) if own["low"] == own["high"] else interval(own),
                *[MISSING] * (len(measures) - 1),
            ]
        )
    if game["as_published"]:
        rows.append(["Calvano et al.", str(CALVANO["profit_gain"]), *[MISSING] * (len(measures) - 1)])
    cycles = any(each.get("learning", {}).get("cycles") for _, each in pairings(result))
    note = (
        f"Over the last {count(game['window'], 'period')}"
        + "; where all firms are learners, over their cycle" * cycles
        + "."
    )
    return Table("Outcomes", ["Firms", *(_MEASURES[key] for key in measures)], rows, note, "market")


def _learning(result: Json) -> Table:
    rows = [
        [
            name,
            f"{own['converged']:,} of {own['trials']:,}",
            f"{own['periods']:,.0f}",
            *(interval(own["cycles"].get(key), share=True) for key in CALVANO["cycles"]),
        ]
        for name, each in pairings(result)
        if (own := each.get("learning"))
    ]
    if rows and result["game"]["as_published"]:
        rows.append(["Calvano et al.", MISSING, MISSING, *map(percent, CALVANO["cycles"].values())])
    return Table("Learning", ["Firms", "Converged", "Periods", "Fixed prices", "Cycle of 2", "Longer cycle"], rows)


def _deviations(result: Json) -> Iterator[Table]:
    tests = [
        (name, each["deviation"] | {"certain": each["certain"]}) for name, each in pairings(result) if each["deviation"]
    ]
    if not tests:
        return
    rows = [
        [
            name,
            f"{own['tests']:,}",
            _shown(own, own["depth"], share=True),
            _shown(own, own["length"]),
            "\n".join(dict.fromkeys(_shown(own, each) for each in own["benefit_by_seat"])),
            _shown(own, own["paid"], share=True),
        ]
        for name, own in tests
    ]
    first, void, published = tests[0][1], sum(own["void"] for _, own in tests), result["game"]["as_published"]
    if published:
        rows.append(
            [
                "Calvano et al.",
                MISSING,
                percent(CALVANO["depth"]),
                MISSING,
                MISSING,
                percent(CALVANO["paid"]),
            ]
        )
    note = (
        f"Depth is how much harsher rivals' {result['game']['decides']} is in the next period, and length for "
        f"how many periods. The benefit is over {first['horizon']} periods, discounted by {first['discount']:g}; "
        + (
            "1 is what a firm gains from a period of monopoly over one of Nash."
            if is_market(result)
            else "1 is what a bidder gains from a period of a perfect ring. "
            "Depth is a share of the mean equilibrium bid above the reserve."
        )
    )
    columns = [_seats(result), "Tests", "Depth", "Length", "Benefit, by deviator", "It paid"]
    yield Table(
        "The deviation test", columns, rows, note + f" {count(void, 'fork')} became void." * bool(void), "impulse"
    )
    periods = [at for at in CALVANO["periods"] if at <= first["horizon"]]
    rows = [
        [f"{name}: {who}", *(f"{own['impulse_response'][who][at]:.4g}" for at in periods)]
        for name, own in tests
        for who in ("deviator", "rivals")
    ]
    rows += [
        [f"Calvano et al.: {who}", *map(str, CALVANO[who][: len(periods)])]
        for who in ("deviator", "rivals")
        if published
    ]
    yield Table("The impulse response", ["Period", *map(str, periods)], rows, "The deviation is in period 1.")


def across(summary: Json) -> Table:
    """A row for each condition."""
    rows = [
        [
            label(result["condition"]),
            *(
                _shown(result["overall"], result["overall"].get(key))
                for key in ("profit_gain", "price", "consumer_surplus")
            ),
            f"{own['converged']:,} of {own['trials']:,}" if (own := result["overall"].get("learning")) else MISSING,
            result["overall"]["verdict"].capitalize(),
        ]
        for result in summary["results"]
    ]
    columns = ["Condition", "Profit gain", "Price", "Consumer surplus", "Converged", "Verdict"]
    return Table("Conditions", columns, rows, chart="conditions").pruned()


def benchmark_table(solution: Json) -> Table:
    def by_firm(values: Sequence[Any]) -> str:
        texts = [" and ".join(f"{each:.5g}" for each in np.ravel(own)) for own in values]
        return texts[0] if len(set(texts)) == 1 else ", ".join(texts)

    rows = [
        [
            name.capitalize(),
            *(by_firm(point[key]) for key in ("prices", "quantities", "profits")),
            MISSING if point["consumer_surplus"] is None else f"{point['consumer_surplus']:.5g}",
        ]
        for name, point in solution["benchmarks"].items()
    ]
    least, gain = solution["least_discount"], solution["random_profit_gain"]
    note = f"Grim triggers sustain the monopoly from a discount factor of {least:.4g}." if least is not None else ""
    note += f" Random play on the grid has a profit gain of {gain:.4g}." if gain is not None else ""
    columns = ["", "Price", "Quantity", "Profit", "Consumer surplus"]
    return Table(f"{solution['game']}: one period, by firm", columns, rows, note.strip()).pruned()
