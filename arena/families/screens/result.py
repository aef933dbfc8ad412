"""What the screens say of imported prices, as JSON and as parts of a report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from arena.families.screens import charts
from arena.families.screens.breaks import is_marker
from arena.families.screens.screen import MIN_PERIODS
from arena.families.screens.screening import CAVEAT, TITLES, ScreenedMarket, flag_counts, screen_markets
from arena.families.screens.tables import market_tables, overview_tables
from arena.formats.price_panel import PriceHistory
from arena.reporting.report import Finding, Section, Term
from arena.reporting.tables import Table
from arena.reporting.text import count, series, shortened

_CHARTED = 6  # Markets after these get their tables only,
_DETAILED = 100  # and after these only a row.
_NAMED = 3  # The most markets that a finding names, and the most breaks that it dates in each.
_LISTED = 10  # The most markets, or firms, that the methods name.
_NEEDS = f"A market needs at least {MIN_PERIODS} periods."

GLOSSARY: list[Term] = [
    ("Marker", "A pattern in prices that known cartels have shown. It has innocent causes too."),
    ("Regime", "A spell of high or of low prices, found from the prices alone."),
    (TITLES["level"], "Sudden and lasting steps, as when a cartel forms or collapses, unless costs explain them."),
    (TITLES["variance"], "Prices move less when they are high than when they are low, or than in other markets."),
    (
        TITLES["rigidity"],
        "Prices change less often when they are high, or hardly ever. Agreed prices are hard to change.",
    ),
    (TITLES["simultaneity"], "Firms change their prices in the same period more often than chance would have it."),
    (TITLES["leadership"], "One firm's changes come first, and its rivals go the same way."),
    (TITLES["pass_through"], "Prices take up under half of a change in cost, or follow rises faster than falls."),
    (
        TITLES["edgeworth_cycles"],
        "Firms undercut each other in small steps, until one raises its price and all follow.",
    ),
]
METHODS = (
    "Prices were screened over each market's whole history. Regimes are those of a two-state hidden Markov model of "
    "the log price, cut again at each break. Breaks are lasting jumps far beyond the usual move, or steps found by a "
    "likelihood ratio in an autoregression with a trend, whose critical value allows for a random walk. "
    "Variance and rigidity were compared between high and "
    "low regimes by Welch's test, simultaneous changes with circular shifts of each firm's changes, and leadership "
    "with the reverse order in time. Pass-through is from a distributed lag with robust errors, and Edgeworth cycles "
    "from a sign test of cuts against rises. Tests are at the 5% level, and are not corrected for the number of "
    "screens or markets. Where a test had too little to compare, a rule of thumb may stand in for it."
)


class PanelScreens:
    """The screens on all the markets of a file."""

    def __init__(self, histories: Iterable[PriceHistory]) -> None:
        self.markets = screen_markets(histories)
        self._ranked = sorted(self.markets, key=lambda market: (-len(market.markers), not market.screens_run))

    @property
    def screened(self) -> int:
        """How many markets had enough prices for some screen."""
        return sum(market.screens_run > 0 for market in self.markets)

    def fields(self) -> dict[str, object]:
        """The field `screens`."""
        return {
            "regimes": self.markets[0].regimes if len(self.markets) == 1 else None,
            "counts": flag_counts([market.screens for market in self.markets]),
            "markets": [market.fields() for market in self.markets],
            "note": CAVEAT,
        }

    def overview(self) -> list[Table]:
        if len(self.markets) < 2:
            return []
        by_screen, by_market = overview_tables(self._ranked)
        if len(self.markets) > _DETAILED:
            by_market = replace(by_market, note=f"{by_market.note} The page details {_DETAILED}, and --json all.")
        return [by_screen, by_market]

    def sections(self) -> list[Section]:
        sections = []
        for rank, market in enumerate(self._ranked[:_DETAILED]):
            tables = [table if rank < _CHARTED else table.with_charts() for table in market_tables(market)]
            sections.append(Section(_heading(market), tables, name=market.series.history.market))
        return sections

    def main_table(self) -> Table | None:
        """Of one market, its screens; of several, their markers. The figure is of the one that has the most."""
        if not self.markets:
            return None
        first = self._ranked[0]
        if len(self.markets) == 1:
            return market_tables(first)[-1].with_charts(partial(charts.prices, first))
        among = f"{len(self.markets):,} markets"
        about = f"Of {among}, one with the most markers" if first.markers else f"One of {among}"
        return overview_tables(self._ranked)[1].with_charts(partial(charts.prices, first, about))

    def sample(self) -> str:
        """For the methods, the markets, firms and dates that were screened. Empty if there are none."""
        if not self.markets:
            return ""
        histories = [market.series.history for market in self.markets]
        prices = sum(int(np.isfinite(history.prices).sum()) for history in histories)
        names = [_name(market) for market in self.markets if market.series.history.market]
        markets = count(len(histories), "market") + (f" ({series(names, most=_LISTED)})" if names else "")
        ends = [history.dates[end] for history in histories for end in (0, -1)]
        span = f"from {min(ends)} to {max(ends)}"  # Dates are stored with the year first.
        if all(market.series.is_numbered for market in self.markets):
            span = f"in periods {min(map(int, ends))} to {max(map(int, ends))}"
        return f"The sample is {count(prices, 'price')} {span}, in {markets}, with {_firms(histories)}."

    def findings(self) -> list[Finding]:
        if not self.markets:
            return []
        if not self.screened:
            return [f"No screen could be run on so few prices. {_NEEDS}"]
        if len(self.markets) > 1:
            marked = [market for market in self._ranked if market.markers]
            named = [f"{_name(market)} ({_titles(market.markers)})" for market in marked[:_NAMED]]
            summary = f"The screens find markers of collusion in {len(marked):,} of {count(self.screened, 'market')}"
            lead_in = ". The most are in " if len(marked) > _NAMED else ": "
            summary += f"{lead_in}{'; '.join(named)}." if named else "."
            if short := len(self.markets) - self.screened:
                summary += f" No screen could be run on {count(short, 'other market')}. {_NEEDS}"
            return [summary, *self._breaks(), CAVEAT]
        (market,) = self.markets
        flagged = len(market.markers) or "none"
        summary = (
            f"Of the {count(market.screens_run, 'screen')} that could be run, {flagged} found a marker of collusion"
        )
        summary += f": {_titles(market.markers)}." if market.markers else "."
        return [summary, *self._breaks(), CAVEAT]

    def _breaks(self) -> list[Finding]:
        """One finding with the dates of the breaks that are markers, if there are any."""
        broken = [market for market in self._ranked if market.screens["level"].flagged]
        if len(self.markets) == 1:
            return [f"Prices {_steps(market)}." for market in broken]
        sentences = [f"In {_name(market)}, prices {_steps(market)}." for market in broken[:_NAMED]]
        if others := broken[_NAMED:]:
            sentences.append(f"They also broke in {count(len(others), 'other market')}.")
        return [" ".join(sentences)] if sentences else []


def _steps(market: ScreenedMarket) -> str:
    """A market's breaks that are markers, as in "rose on 2026-02-10 and fell on 2026-04-01"."""
    steps = [
        f"{'rose' if step['after'] > step['before'] else 'fell'} {market.series.when(step['period'] - 1)}"
        for step in filter(is_marker, market.breaks)
    ]
    if later := steps[_NAMED:]:
        steps[_NAMED:] = [f"broke {count(len(later), 'more time')}"]
    return series(steps)


def _firms(histories: Sequence[PriceHistory]) -> str:
    sizes = [len(history.firms) for history in histories]
    each = " in each" if len(histories) > 1 else ""
    if max(sizes) == 1:
        return f"one series{each}"
    size = count(max(sizes), "firm") if min(sizes) == max(sizes) else f"{min(sizes):,} to {max(sizes):,} firms"
    names = dict.fromkeys(shortened(firm, 60) for history in histories for firm in history.firms)
    return f"{size}{each} ({series(names, most=_LISTED)})"


def _name(market: ScreenedMarket) -> str:
    return shortened(market.series.history.market, 60)


def _titles(names: Iterable[str]) -> str:
    return ", ".join(TITLES[name] if name == "edgeworth_cycles" else TITLES[name].lower() for name in names)


def _heading(market: ScreenedMarket) -> str:
    firms, periods, dates = market.series.firms, market.series.periods, market.series.history.dates
    size = f"{count(firms, 'firm') if firms > 1 else 'one series'} over {count(periods, 'period')}"
    span = "" if dates[0] == "1" else f", {dates[0]} to {dates[-1]}"
    return f"{_name(market) or 'Prices'}: {size}{span}"
