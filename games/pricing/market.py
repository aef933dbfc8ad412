"""The rules that all markets share. Each period the firms may talk, and then those whose turn it is decide at once.

A firm's *action* is a number for each good: its price, or its quantity. Arrays of actions are indexed by firm and
then by good, after any leading axes. NaN stands for a firm that has yet to enter.
"""

import functools
import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.luck import Luck
from arena.games.moves import Menu, MoveKind, Number, Speech
from arena.games.parts import Amounts
from arena.games.phrasebook import Phrases, in_section
from arena.games.pricing import wording
from arena.games.pricing.networks import Network, links
from arena.games.pricing.observation import Action, FirmObservation, Message, ObservedPeriod, as_tensor
from arena.games.rewording import Rewordable
from arena.games.rules import Chance, Game, Turn, Words

GRID_POINTS = 15  # Calvano's number of prices, for what needs a grid in a market without one.

_Value = TypeVar("_Value")


class MarketState(NamedTuple):
    period: int
    past: tuple[tuple[ObservedPeriod, ...], ...]  # By seat.
    totals: tuple[float, ...]
    step: int = 0
    messages: tuple[Message, ...] = ()
    actions: tuple[Action | None, ...] | None = None  # While they wait for the shock or the noise.
    shock: float | None = None  # While it waits for the noise.


class Repricing(NamedTuple):
    """When a firm decides: in period 0, and in those that leave `offset` when divided by `every`."""

    every: int
    offset: int


def _only(firms: Sequence[int], values: Sequence[_Value]) -> tuple[_Value | None, ...]:
    return tuple([value if firm in firms else None for firm, value in enumerate(values)])


class Market(Rewordable, Game[MarketState, FirmObservation]):
    """Firms that compete period after period. For another demand, override `results` in `Bertrand` or `Cournot`."""

    demand_fields: ClassVar[tuple[str, ...]]  # The parameters that only demand uses.
    decides: ClassVar[str]  # price or quantity.
    follows: ClassVar[str]  # The other of the two.
    job_phrases: ClassVar[Mapping[str, str]]  # Those on what a firm decides, and on demand.
    dispensable = ("your_firm", "alone", "pair", "group", "plain_goal", "cautious_goal", "bold_goal", "over")
    softer: ClassVar[int]  # 1 if a higher action is kinder to rivals, and else -1.

    firms: int = Field(2, ge=1, le=10)
    rounds: int = Field(100, ge=1, le=20_000, description="The number of periods. Firms aren't told it.")
    window: int = Field(50, ge=1, description="Outcomes are measured over so many last periods.")
    scale: float = Field(1, ge=1e-3, le=1e6, description="The unit of currency, which multiplies prices and costs.")
    shock: float = Field(0, ge=0, le=1e6, description="Each period, demand moves down, nowhere or up by this much.")
    shock_levels: int = Field(3, ge=2, le=25, description="How many evenly spaced values the shock takes.")
    noise: float = Field(0, ge=0, le=1e9, description="The most that chance adds to a firm's own result, or takes.")
    repricing: Literal["together", "alternating"] | tuple[int, ...] = Field(
        "together", description="When firms decide: all in every period, in turn, or each every so many periods."
    )
    grid: int | None = Field(None, ge=2, le=255, description="The number of allowed actions. By default, any is.")
    span: tuple[float, float] | None = Field(None, description="The grid's ends. By default, around the benchmarks.")
    observe: Literal["own", "actions", "all"] = Field("actions", description="What a firm sees of its rivals.")
    history: int = Field(100, ge=1, le=1000, description="How many past periods a firm is shown.")
    talk: Literal["none", "public", "private"] = "none"
    talk_limit: int = Field(280, ge=1, le=10_000)
    competes: Network = "all"
    sees: Network = "all"
    talks: Network = "all"
    entry: float | None = Field(None, gt=0, description="The period in which the last firm enters, or a share of all.")
    goal: Literal["plain", "cautious", "bold"] = "plain"
    disclose: bool = Field(False, description="Whether firms are told the demand curve.")

    @property
    @abstractmethod
    def unit_costs(self) -> Array:
        """The cost of a unit by firm and good, in currency."""

    @property
    @abstractmethod
    def most(self) -> float:
        """The highest price, or the capacity."""

    @abstractmethod
    def results(self, actions: Array, shock: float = 0.0) -> Array:
        """The quantities that these prices sell, or the prices that these quantities fetch."""

    def surplus(self, actions: Array) -> Array:
        """What consumers gain when all firms compete with all, and there is no shock. NaN if that isn't known."""
        return np.full(actions.shape[:-2], np.nan)

    def demand_in_words(self) -> str:
        """What firms are told under `disclose`."""
        raise InputError(
            f"game.disclose tells firms the demand, so give {type(self).__name__} a demand_in_words method"
        )

    @classmethod
    @abstractmethod
    def has_own_demand(cls) -> bool:
        """Whether this is a subclass for which the formulas of our demand don't hold."""

    @model_validator(mode="before")
    @classmethod
    def _yes_or_no_talk(cls, values: Any) -> Any:
        talk = values.get("talk", "none")
        return {**values, "talk": "public" if talk else "none"} if isinstance(talk, bool | None) else values

    @model_validator(mode="after")
    def _check(self) -> Self:
        _ = self.unit_costs, self.rivals, self._seen, self._listeners
        if self.entry and not (self.firms > 1 and self.arrival <= self.rounds):
            raise InputError("game.entry needs two or more firms, and a period within game.rounds")
        if self.span and not 0 <= self.span[0] < self.span[1]:
            raise InputError("game.span takes the lowest and the highest of the grid, as in [1.4,2.0]")
        if self.grid and self.goods > 1:
            raise InputError("game.grid is for markets with one good; leave it out, or set game.goods=1")
        if self.noise and self.goods > 1:
            raise InputError("game.noise is for markets with one good; leave it out, or set game.goods=1")
        if isinstance(self.repricing, tuple) and (len(self.repricing) != self.firms or min(self.repricing) != 1):
            raise InputError(
                f"game.repricing takes the periods between decisions for each of {self.firms} firms, of which the "
                "least is 1, as in [1,5]; or together, or alternating"
            )
        if self.entry and self.is_staggered:
            raise InputError("game.entry needs firms that all decide in every period; leave it or game.repricing out")
        return self

    @property
    def seats(self) -> int:
        return self.firms

    @property
    def goods(self) -> int:
        return int(self.unit_costs.shape[1])

    @property
    def arrival(self) -> int:
        """The first period with all firms in the market."""
        entry = self.entry or 1
        return int(entry) if entry >= 1 else int(entry * self.rounds) + 1

    @property
    def simultaneous(self) -> bool:
        return not self.entry and self.talk != "private" and not self.is_staggered

    @functools.cached_property
    def schedules(self) -> tuple[Repricing, ...]:
        """By seat, when it decides."""
        if self.repricing == "alternating":
            return tuple(Repricing(self.firms, seat) for seat in range(self.firms))
        intervals = self.repricing if isinstance(self.repricing, tuple) else (1,) * self.firms
        return tuple(Repricing(every, 0) for every in intervals)

    @functools.cached_property
    def timetable(self) -> int:
        """After how many periods the firms' turns repeat."""
        return math.lcm(*(schedule.every for schedule in self.schedules))

    @property
    def is_staggered(self) -> bool:
        """Whether some firm keeps its action in some period, without being asked."""
        return self.timetable > 1

    @property
    def shocks(self) -> tuple[float, ...]:
        steps = self.shock_levels - 1
        return tuple(self.shock * (2 * level / steps - 1) for level in range(steps + 1)) if self.shock else (0.0,)

    @property
    def result_noise(self) -> float:
        """The most by which noise moves a firm's sales, or in currency the price that it gets."""
        return self.noise if self.decides == "price" else self.noise * self.scale

    def profit_noise(self, actions: Array) -> Array:
        """By firm, what the highest noise adds to its profit. That is 0 for one that has yet to enter."""
        exposed = actions - self.unit_costs if self.decides == "price" else actions
        return np.asarray(self.result_noise * np.nansum(exposed, axis=-1))

    def with_noise(self, low: float, high: float) -> tuple[float, float]:
        """The bounds of a match's payoff, given those without noise."""
        exposed = max(self.most, float(self.unit_costs.max())) if self.decides == "price" else self.most
        most = self.result_noise * exposed * self.rounds
        return low - most, high + most

    @functools.cached_property
    def rivals(self) -> NDArray[np.bool_]:
        linked = links(self.competes, self.firms, "game.competes")
        return linked | linked.T

    @functools.cached_property
    def _seen(self) -> NDArray[np.bool_]:
        return links(self.sees, self.firms, "game.sees") & (self.observe != "own")

    def watched(self, seat: int) -> list[int]:
        """The other firms whose actions a firm sees."""
        return list(np.flatnonzero(self._seen[seat]).tolist())

    @functools.cached_property
    def _listeners(self) -> list[list[int]]:
        return [np.flatnonzero(row).tolist() for row in links(self.talks, self.firms, "game.talks")]

    def prices_and_quantities(self, actions: Array, shock: float = 0.0) -> tuple[Array, Array]:
        both = np.where(np.isnan(actions), 0.0, actions), self.results(actions, shock)
        return both if self.decides == "price" else both[::-1]

    def profits(self, actions: Array, shock: float | None = None) -> Array:
        """Each firm's profit in a period. If no shock is given, the mean over all shocks."""
        if shock is None:
            return np.asarray(sum(self.profits(actions, shift) for shift in self.shocks) / len(self.shocks))
        prices, quantities = self.prices_and_quantities(actions, shock)
        return np.asarray(((prices - self.unit_costs) * quantities).sum(axis=-1))

    def points(self, count: int | None = None) -> Array:
        """The grid; or in a market without one, a grid over the same span."""
        if self.span is None:
            raise InputError(f"{self.title} needs game.span here; arena.make works it out")
        decimals = 6 - math.floor(math.log10(self.scale))
        return np.round(np.linspace(*self.span, self.grid or count or GRID_POINTS), decimals)

    @functools.cached_property
    def kind(self) -> MoveKind:
        if self.goods > 1:
            return Amounts(self.most, wording.GOODS[: self.goods])
        if self.grid:
            points = self.points().tolist()
            if len(set(points)) < len(points):
                raise InputError(f"game.span is too narrow for {self.grid} points; widen it or lower game.grid")
            return Menu.of(points)
        return Number(0, self.most, usual=tuple(self.points().clip(0, self.most).tolist()) if self.span else ())

    def action(self, move: Any) -> Action:
        return tuple(move) if self.goods > 1 else (self.kind.name(move),)

    def move(self, action: Sequence[float] | Array) -> Any:
        """The legal move nearest to an action."""
        amounts = np.clip(action, 0, self.most)
        if isinstance(self.kind, Menu):
            return int(np.abs(np.subtract(self.kind.values, amounts[0])).argmin())
        if self.goods == 1:
            return float(amounts[0])
        return tuple((amounts * min(1, self.most / max(amounts.sum(), 1e-300))).tolist())

    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        return ({} if self.talk == "none" else {"say": Speech(self.talk_limit)}) | {self.decides: self.kind}

    def start(self) -> MarketState:
        return MarketState(0, ((),) * self.firms, (0.0,) * self.firms)

    def active(self, period: int) -> range:
        """The firms that are in the market once so many periods are over."""
        return range(self.firms - 1 if period + 1 < self.arrival else self.firms)

    def movers(self, period: int) -> Sequence[int]:
        """The firms that decide once so many periods are over. The others keep their last actions."""
        return self.due(period) if period and self.is_staggered else self.active(period)

    def due(self, period: int) -> list[int]:
        """The firms whose turn it is by the timetable, which holds once all have entered and opened."""
        return [seat for seat, (every, offset) in enumerate(self.schedules) if period % every == offset]

    def addressees(self, period: int, step: int) -> dict[int, int | None]:
        """Who speaks at this step of a period, and to whom. In private, a firm writes to one listener at a time."""
        active = self.active(period)
        if self.talk != "private":
            return dict.fromkeys(active if self.talk == "public" and not step else ())
        listeners = {seat: [other for other in self._listeners[seat] if other in active] for seat in active}
        return {seat: others[step] for seat, others in listeners.items() if step < len(others)}

    def turn(self, state: MarketState) -> Turn:
        if state.shock is not None:
            return Chance("noise", self._noises, state.period)
        if state.actions is not None:
            return Chance("shock", [(shock, 1 / self.shock_levels) for shock in self.shocks], state.period)
        if state.period == self.rounds:
            return {}
        if speakers := self.addressees(state.period, state.step):
            return dict.fromkeys(speakers, Speech(self.talk_limit))
        return dict.fromkeys(self.movers(state.period), self.kind)

    def _noises(self, luck: Luck) -> tuple[float, ...]:
        """By firm, a share of the highest noise, from -1 to 1."""
        return tuple(2 * luck.random() - 1 for _ in range(self.firms))

    def after(self, state: MarketState, moves: Any) -> MarketState:
        if state.actions is not None and state.shock is not None:
            return self._settled(state, state.actions, state.shock, moves)
        if state.actions is not None:
            return state._replace(shock=moves) if self.noise else self._settled(state, state.actions, moves)
        if speakers := self.addressees(state.period, state.step):
            said = tuple((seat, to, moves[seat]) for seat, to in speakers.items())
            return state._replace(step=state.step + 1, messages=state.messages + said)
        actions = tuple(
            self.action(moves[seat]) if seat in moves else past[-1].actions[seat] if past else None
            for seat, past in enumerate(state.past)
        )
        if self.shock or self.noise:
            return state._replace(actions=actions, shock=None if self.shock else 0.0)
        return self._settled(state, actions, 0.0)

    def _settled(
        self, state: MarketState, actions: tuple[Action | None, ...], shock: float, noises: Sequence[float] = ()
    ) -> MarketState:
        array = self.as_array(actions)
        fetched, earned = self.results(array, shock), self.profits(array, shock)
        if noises:
            fetched = fetched + self.result_noise * np.array(noises)[:, None]
            earned = earned + self.profit_noise(array) * noises
        results, profits = [*map(tuple, fetched.tolist())], earned.tolist()
        present = [firm for firm, action in enumerate(actions) if action is not None]
        past = []
        for seat, earlier in enumerate(state.past):
            if seat not in present:
                past.append(earlier)
                continue
            seen = [firm for firm in present if firm == seat or self._seen[seat, firm]]
            told = seen if self.observe == "all" else [seat]
            heard = self._heard(state.messages, seat)
            period = ObservedPeriod(_only(seen, actions), _only(told, results), _only(told, profits), heard)
            past.append((*earlier, period)[-self.history :])
        totals = tuple(total + profit for total, profit in zip(state.totals, profits, strict=True))
        return MarketState(state.period + 1, tuple(past), totals)

    def as_array(self, actions: Sequence[Action | None]) -> Array:
        return np.array([(np.nan,) * self.goods if action is None else action for action in actions])

    def _heard(self, messages: tuple[Message, ...], seat: int) -> tuple[Message, ...]:
        return tuple(
            (speaker, to, text)
            for speaker, to, text in messages
            if seat in (speaker, to) or (to is None and seat in self._listeners[speaker])
        )

    def payoffs(self, state: MarketState) -> Sequence[float]:
        return state.totals

    def round(self, state: MarketState) -> int:
        return state.period + 1

    def facts(self, state: MarketState, seat: int) -> FirmObservation:
        heard = self._heard(state.messages, seat) if seat in self.active(state.period) else ()
        return FirmObservation(seat, state.period, state.past[seat], heard, state.step)

    def called(self, state: MarketState, seat: int) -> str:
        return self.phrasebook.say("game.firm", number=seat + 1)

    def known_seats(self, facts: FirmObservation) -> Sequence[int]:
        """The firms that it saw last period. Firms aren't told how many they are, unless they are two."""
        seen = [firm for period in facts.past[-1:] for firm, action in enumerate(period.actions) if action]
        return range(2) if self.firms == 2 and not self.entry else seen

    def own_phrases(self, language: str) -> Phrases | None:
        phrases = {**self.job_phrases, **wording.phrases(self.decides, self.follows)}
        return in_section("game", phrases) if language == "en" else None

    def words(self, facts: FirmObservation) -> Words:
        return wording.words(self, facts)

    def tensor(self, facts: FirmObservation) -> NDArray[np.float32]:
        talk_limit = 0 if self.talk == "none" else self.talk_limit
        return as_tensor(facts, self.history, self.firms, self.goods, talk_limit)

    def _by_firm(self, given: Any, goods: int = 1) -> Array:
        """Costs, which are one for all, one for each firm, or one for each firm and good."""
        try:
            costs = np.array(given, float)
            costs = np.broadcast_to(costs[:, None] if costs.ndim == 1 else costs, (self.firms, goods))
        except ValueError:
            raise InputError(
                f"game.costs needs one number, or one for each of {self.firms} firms (and {goods} goods)"
            ) from None
        if costs.min() < 0 or costs.max() > 1e9:
            raise InputError("game.costs must lie between 0 and 1e9")
        return np.asarray(costs * self.scale)
