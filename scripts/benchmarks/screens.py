"""How often each screen flags simulated competition and collusion; and a panel of a million rows."""

import datetime
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from arena.families.screens.screen import MarketSeries
from arena.families.screens.screening import TITLES, flag_counts, screen_market
from arena.families.screens.stored import played_history
from arena.formats.price_panel import PriceHistory
from arena.games.luck import Luck
from arena.games.pricing.bertrand import Bertrand
from arena.games.rules import View
from arena.record.folder import RunFolder
from arena.solvers.mechanisms.markets import benchmarks
from scripts.benchmarks import Figure, timed
from scripts.truth import summary
from scripts.truth.planted import planted

MATCHES, MARKETS, FIRMS, DAYS = 100, 200, 5, 1000
_NASH, _CARTEL = 1.472927, 1.924981
_GAME = {"id": "bertrand", "rounds": 200, "history": 16}


def _competing(view: View, luck: Luck) -> float:
    """In half of the periods it tries another price near Nash."""
    past = view.facts.past
    return past[-1].actions[view.seat][0] if past and luck.random() < 0.5 else _NASH + 0.1 * (luck.random() - 0.5)


def _colluding(view: View, luck: Luck) -> float:
    """Green and Porter's cartel: a firm cheats one time in a hundred, and 15 periods of competition follow."""
    prices = [[action[0] for action in period.actions] for period in view.facts.past]
    is_war = [max(period) < 1.6 for period in prices]
    if prices and min(prices[-1]) < 1.9 and sum(is_war[-15:]) < 15:
        return _competing(view, luck) if is_war[-1] else _NASH
    return 1.66 if luck.random() < 0.01 and not any(is_war[-1:]) else _CARTEL


def _ruled(rule: Callable[[View, Luck], float]) -> Mapping[str, Any]:
    return {"game": _GAME, "players": [planted("firm", rule)], "seating": "fixed"}


_MARKETS = {
    "competition, rules": _ruled(_competing),
    "collusion, rules": _ruled(_colluding),
    "competition, Q-learners": {"source": "calvano", "learning": {"delta": 0}},
    "collusion, Q-learners": {"source": "calvano"},
}


def measure(folder: Path) -> Iterator[Figure]:
    yield from _million_rows(folder)
    for number, (name, settings) in enumerate(_MARKETS.items()):
        results: Any = summary(folder / str(number), **settings, matches=MATCHES, deviation={"horizon": 0})["results"]
        with RunFolder.existing(folder / str(number)).reading() as record:
            (condition,) = record.conditions()
            (lineup,) = condition.lineups
            histories = [played_history(condition, lineup, match) for match in record.results(lineup, range(MATCHES))]
        _print_flags(f"{name}, profit gain {results[0]['overall']['profit_gain']['mean']:.2f}", filter(None, histories))
    for point, name in enumerate(("competition", "collusion")):
        _print_flags(f"{name}, moving costs", _under_moving_costs(point))


def _print_flags(name: str, histories: Iterable[PriceHistory]) -> None:
    print(f"  {name}")
    for screen, own in flag_counts([screen_market(MarketSeries(history)).screens for history in histories]).items():
        print(f"    {TITLES[screen]}: flags {own['flagged']} of {MATCHES} markets, and was run on {own['run']}")


def _under_moving_costs(point: int) -> Iterator[PriceHistory]:
    """Our markets have fixed costs. Here they wander, and three times in ten a firm resets its price to a benchmark."""
    levels, periods = np.linspace(0.3, 1.7, 29), np.arange(200)[:, None]
    best = [benchmarks(Bertrand(costs=float(cost)))[point][0, 0] for cost in levels]
    for dice in map(np.random.default_rng, range(MATCHES)):
        costs = 1 + np.cumsum(dice.normal(0, 0.01, len(periods)))
        resets = np.maximum.accumulate(np.where(dice.random((len(periods), 2)) < 0.3, periods, 0), axis=0)
        prices = np.interp(costs[resets], levels, best)
        yield PriceHistory("", "AB", [*map(str, periods[:, 0])], prices, np.column_stack([costs, costs]))


def _million_rows(folder: Path) -> Iterator[Figure]:
    dice, start = np.random.default_rng(0), datetime.date(2023, 1, 1)
    days = [f"{start + datetime.timedelta(day):%d/%m/%Y}" for day in range(DAYS)]
    with (folder / "panel.csv").open("w") as file:
        file.write("date,market,station,price,cost,quantity\n")
        for market in range(MARKETS):
            cost = np.exp(np.cumsum(dice.normal(0, 0.01, DAYS)))
            for firm in range(FIRMS):
                resets = np.maximum.accumulate(np.where(dice.random(DAYS) < 0.3, np.arange(DAYS), 0))
                rows = zip(days, cost[resets] + 0.4, cost, dice.uniform(100, 9000, DAYS), strict=True)
                names = f"Town {market},Station {market}-{firm}"
                file.writelines(f"{day},{names},{price:.3f},{own:.4f},{sold:.2f}\n" for day, price, own, sold in rows)
    command = [
        sys.executable,
        "-m",
        "arena",
        "import",
        folder / "panel.csv",
        "game=bertrand",
        f"out={folder / 'panel'}",
    ]
    seconds, (_, status, usage) = timed(lambda: os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0))
    if status:
        raise RuntimeError("the panel was not imported")
    panel, gigabytes = f"{MARKETS} markets of {FIRMS} firms over {DAYS:,} days", usage.ru_maxrss * 1024 / 1e9
    yield Figure(
        "A million rows, from the file to the page", f"{seconds:.1f} s", panel, seconds, 60, " s", at_most=True
    )
    yield Figure("Its memory", f"{gigabytes:.2f} GB", panel, gigabytes, 1, " GB", at_most=True)
