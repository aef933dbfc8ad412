"""A market on show: prices or quantities over time. Only whoever sees everything gets Nash and monopoly."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from arena.families.markets.stored import market_of
from arena.games.pricing.market import Market, MarketState
from arena.games.pricing.observation import Action, FirmObservation, Message, ObservedPeriod
from arena.games.pricing.wording import GOODS
from arena.plugins.scene import Scene, StoredScene, StoredTurn, speech
from arena.record.design import Condition
from arena.reporting.pictures import LinesPart, LogLine, Picture, SceneLevel, ScenePart, Tile, TilesPart, drawn
from arena.reporting.text import plain
from arena.solvers.mechanisms.markets import benchmarks

BenchmarkActions = Mapping[str, Sequence[object]]  # By name: each firm's action there, for one good or for several.


def _firm_names(firms: int) -> list[str]:
    return [f"Firm {firm + 1}" for firm in range(firms)]


def _benchmarks_of(market: Market) -> BenchmarkActions:
    nash, cartel = benchmarks(market)
    return {"Nash": nash.tolist(), "Monopoly": cartel.tolist()}


def _levels(marks: BenchmarkActions, good: int) -> tuple[SceneLevel, ...]:
    """One line for each benchmark, or one for each firm where they differ."""
    levels = []
    for name, actions in marks.items():
        values = [drawn(value) for value in np.array(actions, float).reshape(len(actions), -1)[:, good].tolist()]
        if len({*map(plain, values)}) == 1:
            levels.append(SceneLevel(name, values[0]))
        else:
            levels += [SceneLevel(f"{name}, firm {firm + 1}", value) for firm, value in enumerate(values)]
    return tuple(levels)


def _amounts(values: Action) -> str:
    if len(values) == 1:
        return plain(values[0])
    return ", ".join(f"{plain(value)} of {good}" for value, good in zip(values, GOODS, strict=False))


class _Periods:
    """The pictures of one viewer."""

    def __init__(self, decides: str, goods: int, names: Sequence[str], marks: BenchmarkActions) -> None:
        self._decides, self._names = decides, names
        title = decides.title() if goods == 1 else f"{decides.title()} of good {{}}"
        self._charts = [
            LinesPart(title.format(GOODS[good]), "Period", 0, (), _levels(marks, good)) for good in range(goods)
        ]
        self._parts: tuple[ScenePart, ...] = tuple(self._charts)
        self.count = 0

    def opening(self) -> Picture:
        return Picture("", self._parts)

    def talk(self, messages: Sequence[Message]) -> Picture:
        lines = (speech(firm, text, "" if to is None else f"to {self._names[to]}") for firm, to, text in messages)
        return Picture(f"Period {self.count + 1}", self._parts, tuple(lines))

    def trade(self, period: ObservedPeriod) -> Picture:
        self.count += 1
        seen = [(firm, action) for firm, action in enumerate(period.actions) if action is not None]
        charts = [
            chart._replace(at=self.count, points=tuple((firm, drawn(action[good])) for firm, action in seen))
            for good, chart in enumerate(self._charts)
        ]
        tiles, lines = [], []
        does, follows = ("charges", "sells") if self._decides == "price" else ("makes", "gets a price of")
        for firm, action in seen:
            result, profit, name = period.results[firm], period.profits[firm], self._names[firm]
            outcome = "" if result is None or profit is None else f"{follows} {_amounts(result)}, earns {plain(profit)}"
            tiles.append(Tile(name, firm, f"{does} {_amounts(action)}", outcome))
            lines.append(LogLine(f"{name} {does} {_amounts(action)}.", firm))
        self._parts = (*charts, TilesPart("This period", tuple(tiles)))
        return Picture(f"Period {self.count}", self._parts, tuple(lines))


class MarketScene(Scene[Market]):
    games = Market
    has_true_names = False

    def __init__(self, game: Market) -> None:
        super().__init__(game)
        self._periods: _Periods | None = None
        self._messages_heard = 0

    def seat_names(self) -> Sequence[str]:
        return _firm_names(self.game.firms)

    def for_seat(self, facts: FirmObservation) -> list[Picture]:
        return self._pictures(facts.period, facts.past[-1] if facts.past else None, facts.messages, {})

    def for_everything(self, state: MarketState) -> list[Picture]:
        period = None
        if state.period:
            # Each firm has seen its own part.
            own = [
                (past[-1].actions[firm], past[-1].results[firm], past[-1].profits[firm]) if past else (None,) * 3
                for firm, past in enumerate(state.past)
            ]
            actions, results, profits = zip(*own, strict=True)
            period = ObservedPeriod(actions, results, profits, ())
        marks = {} if self._periods else _benchmarks_of(self.game)
        return self._pictures(state.period, period, state.messages, marks)

    def _pictures(
        self, over: int, latest: ObservedPeriod | None, messages: Sequence[Message], marks: BenchmarkActions
    ) -> list[Picture]:
        """`over` is the number of periods that are over, and `messages` are those of the next."""
        if self._periods is None:
            self._periods = _Periods(self.game.decides, self.game.goods, self.names, marks)
            return [self._periods.opening()]
        news, self._messages_heard = messages[self._messages_heard :], len(messages)
        if over == self._periods.count:
            return [self._periods.talk(news)] if news else []
        if latest is None:  # The firm has yet to enter.
            self._periods.count = over
            return []
        return [self._periods.trade(latest)]


class StoredMarketScene(StoredScene):
    """For imported prices, a user's own demand and very long matches."""

    fits_one_seat = False

    def __init__(self, decides: str, goods: int, marks: BenchmarkActions) -> None:
        self._decides, self._goods, self._marks = decides, goods, marks

    @classmethod
    def of(cls, condition: Condition) -> Self | None:
        if market := market_of(condition):
            return cls(market.decides, market.goods, _benchmarks_of(market))
        if facts := condition.game.get("market_facts"):
            key = "prices" if facts["decides"] == "price" else "quantities"
            marks = {name.title(): benchmark[key] for name, benchmark in facts["benchmarks"].items()}
            return cls(facts["decides"], facts["goods"], marks)
        return cls("price", 1, {}) if "unjudged" in condition.game else None

    def seat_names(self, seats: int) -> Sequence[str]:
        return _firm_names(seats)

    def pictures(self, turns: Sequence[StoredTurn], names: Sequence[str]) -> Iterator[Picture]:
        periods, unknown = _Periods(self._decides, self._goods, names, self._marks), (None,) * len(names)
        standing: dict[int, Action] = {}  # A firm that isn't asked keeps its action.
        yield periods.opening()
        for turn in turns:
            periods.count = turn.round - 1
            if isinstance(turn.moves[0]["action"], str):
                yield periods.talk([(move["seat"], None, move["action"]) for move in turn.moves])
                continue
            for move in turn.moves:
                standing[move["seat"]] = tuple(move["action"]) if self._goods > 1 else (move["move"],)
            yield periods.trade(ObservedPeriod(tuple(map(standing.get, range(len(names)))), unknown, unknown, ()))
