"""The tables of screened markets."""

import functools
from collections.abc import Sequence

from arena.families.screens import charts
from arena.families.screens.screening import TITLES, ScreenedMarket, flag_counts
from arena.reporting.cells import Cell, Joined, Value, share
from arena.reporting.tables import Table
from arena.reporting.text import plain, shortened

_RESULTS = {True: "marker", False: "no marker", None: "not run"}
_CHARTS = (charts.movement, charts.simultaneity, charts.leadership, charts.pass_through)
_EXPLAINED = {True: "yes", False: "no", None: None}


def market_tables(market: ScreenedMarket) -> list[Table]:
    dates = market.series.history.dates
    regimes: list[list[Cell]] = [
        [
            dates[regime["from"] - 1],
            dates[regime["to"] - 1],
            regime["to"] - regime["from"] + 1,
            Value(regime["mean"], plain),
        ]
        for regime in market.regimes
    ]
    breaks: list[list[Cell]] = [
        [
            step["date"],
            Value(step["before"], plain),
            Value(step["after"], plain),
            Joined([("moved", step["firms_that_moved"]), " of ", ("all", step["firms"])])
            if market.series.firms > 1
            else None,
            _EXPLAINED[step["explained_by_cost"]],
            share(step["quantity_change"]),
        ]
        for step in market.breaks
    ]
    screens = [[TITLES[name], _RESULTS[screen.flagged], screen.finding] for name, screen in market.screens.items()]
    tables = [
        Table(
            "Regimes",
            ["From", "To", "Periods", "Mean price"],
            regimes,
            "Spells of higher and lower prices. They describe the history, and are no marker by themselves.",
            [functools.partial(charts.prices, market)],
        ),
        Table(
            "Breaks",
            ["At", "Price before", "Price after", "Firms that moved", "Explained by cost", "Change in quantity"],
            breaks,
        ),
        Table(
            "Screens",
            ["Screen", "Result", "What was found"],
            screens,
            charts=[functools.partial(draw, market) for draw in _CHARTS],
        ),
    ]
    return [table.pruned() for table in tables if table.rows]


def overview_tables(markets: Sequence[ScreenedMarket]) -> list[Table]:
    """Of several markets, in the order given."""
    counts = flag_counts([market.screens for market in markets])
    by_screen: list[list[Cell]] = [
        [TITLES[name], own["flagged"], own["run"] - own["flagged"], len(markets) - own["run"]]
        for name, own in counts.items()
    ]
    by_market: list[list[Cell]] = [
        [
            shortened(market.series.history.market, 60),
            market.series.firms,
            market.series.periods,
            Value(float(market.series.level.mean()), plain),
            ", ".join(TITLES[name] for name in market.markers) or ("none" if market.screens_run else "not screened"),
        ]
        for market in markets
    ]
    chance = "A test may flag one market in twenty by chance alone."
    return [
        Table("Markets by screen", ["Screen", "Marker", "No marker", "Not run"], by_screen, chance),
        Table(
            "Markets",
            ["Market", "Firms", "Periods", "Mean price", "Markers"],
            by_market,
            "Those with the most markers come first.",
        ),
    ]
