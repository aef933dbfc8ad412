"""All the screens on a market, and how often each flags among several."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from arena.families.screens.breaks import Break, find_breaks
from arena.families.screens.cycles import edgeworth_cycles
from arena.families.screens.pass_through import PassThrough, pass_through
from arena.families.screens.regimes import Regime, high_spells, regimes_of
from arena.families.screens.screen import MarketSeries, Screen
from arena.families.screens.steadiness import UsualMarket, rigidity, variance
from arena.families.screens.timing import Leadership, leadership, simultaneity
from arena.formats.price_panel import PriceHistory

# Each screen's name in JSON, and in a report.
TITLES = {
    "level": "Breaks in level",
    "variance": "Low variance",
    "rigidity": "Rigid prices",
    "simultaneity": "Moves at the same time",
    "leadership": "Who leads",
    "pass_through": "Pass-through of cost",
    "edgeworth_cycles": "Edgeworth cycles",
}
CAVEAT = (
    "Screens find markers, not proof: firms that compete can show any of them, and a cartel may show none. They say "
    "where to look closer."
)


class FlagCount(TypedDict):
    run: int
    flagged: int


@dataclass(frozen=True)
class ScreenedMarket:
    series: MarketSeries
    regimes: Sequence[Regime]
    breaks: Sequence[Break]
    screens: Mapping[str, Screen]  # By the keys of TITLES.
    leadership: Leadership
    pass_through: PassThrough

    @property
    def markers(self) -> list[str]:
        """The screens that flag it."""
        return [name for name, screen in self.screens.items() if screen.flagged]

    @property
    def screens_run(self) -> int:
        """How many screens had enough prices. With none, that it has no marker says nothing."""
        return sum(screen.flagged is not None for screen in self.screens.values())

    def fields(self) -> dict[str, object]:
        history = self.series.history
        screens = {name: screen.fields() for name, screen in self.screens.items()}
        screens["leadership"]["leader"] = self.leadership.leader
        return {
            "market": history.market or None,
            "firms": [*history.firms],
            "periods": self.series.periods,
            "first": history.dates[0],
            "last": history.dates[-1],
            "regimes": self.regimes,
            "breaks": self.breaks,
            **screens,
        }


def screen_markets(histories: Iterable[PriceHistory]) -> list[ScreenedMarket]:
    """The markets of one file, which serve as each other's comparison."""
    markets = [*map(MarketSeries, histories)]
    usual = UsualMarket.of(markets)
    return [screen_market(series, usual) for series in markets]


def screen_market(series: MarketSeries, usual: UsualMarket | None = None) -> ScreenedMarket:
    is_high, cycles = high_spells(series), edgeworth_cycles(series)
    level, breaks = find_breaks(series, bool(cycles.flagged))
    leading = leadership(series)
    passing = pass_through(series, [step["period"] - 1 for step in breaks if not step["explained_by_cost"]])
    screens = {
        "level": level,
        "variance": variance(series, is_high, usual),
        "rigidity": rigidity(series, is_high),
        "simultaneity": simultaneity(series),
        "leadership": leading.screen,
        "pass_through": passing.screen,
        "edgeworth_cycles": cycles,
    }
    regimes = regimes_of(series, is_high, [step["period"] - 1 for step in breaks])
    return ScreenedMarket(series, regimes, breaks, screens, leading, passing)


def flag_counts(markets: Sequence[Mapping[str, Screen]]) -> dict[str, FlagCount]:
    """For each screen, in how many markets it was run, and how many of them it flagged."""
    flags = {name: [screens[name].flagged for screens in markets] for name in TITLES}
    return {name: FlagCount(run=len(markets) - own.count(None), flagged=own.count(True)) for name, own in flags.items()}
