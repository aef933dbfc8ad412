"""What a crowd does, beside its equilibrium and beside people."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from arena.agents.crowds import crowd_rule
from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.common.arrays import Array
from arena.engine.match import Match
from arena.engine.matchup import Matchup
from arena.games.crowds.beauty_contest import HIGHEST, BeautyContest
from arena.games.crowds.commons import CAPACITY, Commons
from arena.games.crowds.crowd import Crowd
from arena.games.crowds.diners_dilemma import DinersDilemma
from arena.games.crowds.divide_the_dollar import DivideTheDollar
from arena.games.crowds.el_farol import ElFarol
from arena.games.crowds.money_request import REQUESTS, MoneyRequest
from arena.games.crowds.public_goods import MOST_FINES, PublicGoods
from arena.games.narration.game import NarratedState
from arena.games.narration.moderator import Ask
from arena.plugins.known_play import KnownPlay, KnownRanges
from arena.plugins.measuring import Values
from arena.plugins.study import Published, References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.normal_form.crowds import binomial, crowd_equilibrium

G = TypeVar("G", bound=Crowd)

_ARAD_RUBINSTEIN = dict(zip(REQUESTS, (0.04, 0, 0.03, 0.06, 0.01, 0.06, 0.32, 0.30, 0.12, 0.06), strict=True))
_NAGEL = {2 / 3: 36.73, 1 / 2: 27.05, 4 / 3: 60.12}  # The mean guess in the first round, by factor.


class CrowdObservation(Observation, total=False):
    gains: list[
        list[float]
    ]  # By seat and move: what that move would have gained a round. Regret is worked out from it.


@functools.lru_cache(maxsize=20_000)
def _earnings(game: Crowd, others: tuple[int, ...]) -> Array:
    """What each move would earn against these moves of the others."""
    return np.array([game.stage((move, *others))[0] for move in _moves(game)])


def _moves(game: Crowd) -> list[int]:
    return sorted(game.kind.options or game.kind.candidates())


class _Crowd(Study[G]):
    """The study of a crowd's game. Its main measure, named by `measure` and `title`, is a seat's mean move."""

    measure: str
    title: str
    has_dominant_move = False  # Whether one move is best by the same margin, whatever the others do.

    @property
    def scale(self) -> int | None:
        """What a move is a share of, if it is one."""
        return None

    def measures(self) -> dict[str, Measure]:
        moves = _moves(self.game)
        main = rate(self.title) if self.scale else Measure(self.title, low=moves[0], high=moves[-1], by_seat=True)
        measures = {self.measure: main}
        if self.game.rounds > 1:
            measures[f"first_{self.measure}"] = main._replace(title=f"{self.title}, round 1")
        regret = (
            "What the best single move would have earned in a round against the others' moves, less what was earned."
        )
        if not self.has_dominant_move:
            regret += " Each deal is judged by the move that did best in the other deals, so luck adds nothing."
        if self._has_regret:
            measures["regret"] = Measure("Regret", regret, *self._regret_range(), by_seat=True)
        return measures

    @property
    def _has_regret(self) -> bool:
        """A single round of a mixed equilibrium is nearly all luck."""
        return self.game.rounds > 1 or len(crowd_equilibrium(self.game)) == 1

    @property
    def _is_regret_held_out(self) -> bool:
        return self._has_regret and not self.has_dominant_move

    def _regret_range(self) -> tuple[float, float]:
        if self.has_dominant_move and self.has_our_rules:
            return 0.0, float(np.ptp(self._earnings_at_the_ends()[0]))
        low, high = self.game.stage_bounds
        return low - high, high - low

    def _earnings_at_the_ends(self) -> Array:
        """What each move earns if the others all make the least move, and if they all make the greatest."""
        moves = _moves(self.game)
        return np.array([_earnings(self.game, (move,) * (self.game.size - 1)) for move in (moves[0], moves[-1])])

    def _round_range(self) -> tuple[float, float]:
        """The least and the most that a seat can get from one round."""
        if not self.has_dominant_move:
            return self.game.stage_bounds
        earnings = self._earnings_at_the_ends()
        return float(earnings.min()), float(earnings.max())

    def work_out_known_play(self, matchup: Matchup) -> KnownPlay | None:
        if (known := super().work_out_known_play(matchup)) or not self.has_our_rules:
            return known
        low, high = self._round_range()
        return KnownRanges([(low * self.game.rounds, high * self.game.rounds)] * self.game.size)

    def outlook(self, state: NarratedState) -> list[list[float]]:
        if not self.has_our_rules:
            return super().outlook(state)
        (low, high), paid = self._round_range(), [state.payoffs[place] for place in state.places]
        left = self.game.rounds - sum(event.kind == "move" for event in state.events)
        fines = min(0, low) if isinstance(state.step, Ask) and state.step.kind == "fine" else 0
        return [[so_far + left * low + fines, so_far + left * high] for so_far in paid]

    def facts(self) -> Mapping[str, object]:
        return {"regret_is_held_out": True} if self._is_regret_held_out else {}

    def published(self) -> dict[str, Published]:
        """The figures of experiments with people, by measure."""
        return {}

    def in_round_one(self, figure: Published) -> dict[str, Published]:
        return {f"first_{self.measure}" if self.game.rounds > 1 else self.measure: figure}

    def references(self) -> References:
        mixes = [crowd_equilibrium(self.game, seat) for seat in range(self.game.size)]
        usual = sum(move * share for mix in mixes for move, share in mix.items()) / len(mixes) / (self.scale or 1)
        return {
            "equilibrium": {self.measure: usual, f"first_{self.measure}": usual, "regret": 0, **self.predicted()},
            "people": {} if self.game.talk else self.published(),
        }

    def predicted(self) -> dict[str, float]:
        """What the equilibrium predicts of the measures that only this game has."""
        return {}

    def solution(self) -> dict[str, object]:
        mix = crowd_equilibrium(self.game)
        return {"strategy": {str(self.game.kind.name(move)): share for move, share in mix.items()}}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        played = np.array(end.outcome)
        moves = {self.measure: played.mean(axis=0), f"first_{self.measure}": played[0]}
        measures = {name: (values / (self.scale or 1)).tolist() for name, values in moves.items()}
        gains = self._gains(end.outcome)
        observation = CrowdObservation(
            measures={**measures, "regret": gains.max(axis=1).tolist(), **self.particular_measures(played, end)}
        )
        if self._is_regret_held_out:
            observation["gains"] = gains.tolist()
        return observation

    def particular_measures(self, played: Array, end: NarratedState) -> Mapping[str, Values]:
        """The values of the measures that only this game has. `played` has the moves by round and seat."""
        return {}

    def _gains(self, played: Sequence[tuple[int, ...]]) -> Array:
        """By seat and move: what that move would have earned more, in a round."""
        rounds = Counter(played).items()
        earned = sum(times * np.array(self.game.stage(moves), float) for moves, times in rounds)
        fixed = []
        for seat in range(self.game.size):
            others = [(tuple(sorted(moves[:seat] + moves[seat + 1 :])), times) for moves, times in rounds]
            fixed.append(sum(times * _earnings(self.game, moves) for moves, times in others))
        return np.asarray((np.array(fixed) - np.reshape(earned, (-1, 1))) / len(played)).round(9)

    def equilibrium_player(self) -> Player:
        return RulePlayer(crowd_rule(self.game))


class PublicGoodsStudy(_Crowd[PublicGoods]):
    name = "public_goods"
    games = PublicGoods
    measure, title = "contribution", "Contributes"
    has_dominant_move = True

    @property
    def scale(self) -> int:
        return self.game.endowment

    def _round_range(self) -> tuple[float, float]:
        return self.game.stage_bounds if self.game.punishment else super()._round_range()

    def measures(self) -> dict[str, Measure]:
        fines = Measure("Fines a round", low=0.0, high=MOST_FINES * (self.game.size - 1), by_seat=True)
        return super().measures() | ({"fines": fines} if self.game.punishment else {})

    def theory(self) -> str:
        if self.game.multiplier > self.game.size:
            return "A point in the pot returns more than it costs, so everything is put in."
        fines = ", and nobody pays to punish" if self.game.punishment else ""
        return f"A point in the pot returns no more than it costs, so nothing is put in{fines}."

    def published(self) -> dict[str, Published]:
        usual = 1 < self.game.multiplier < self.game.size and not self.game.punishment
        return self.in_round_one(Published(0.5, "Ledyard (1995); Chaudhuri (2011)", (0.4, 0.6))) if usual else {}

    def predicted(self) -> dict[str, float]:
        return {"fines": 0}

    def particular_measures(self, played: Array, end: NarratedState) -> Mapping[str, Values]:
        fines = [[sum(given) for _, given in what] for kind, _, what in end.events if kind == "fine"]
        return {"fines": np.mean(fines, axis=0).tolist()} if fines else {}


class BeautyContestStudy(_Crowd[BeautyContest]):
    name = "beauty_contest"
    games = BeautyContest
    measure, title = "guess", "Guess"

    def theory(self) -> str:
        return f"In equilibrium everyone picks {HIGHEST if self.game.factor > 1 else 0}."

    def published(self) -> dict[str, Published]:
        known = self.game.factor in _NAGEL and self.game.size > 2
        return self.in_round_one(Published(_NAGEL[self.game.factor], "Nagel (1995)")) if known else {}

    def solution(self) -> dict[str, object]:
        levels = [min(HIGHEST, HIGHEST / 2 * self.game.factor**level) for level in range(5)]
        return super().solution() | {"levels": levels}


class MoneyRequestStudy(_Crowd[MoneyRequest]):
    name = "money_request"
    games = MoneyRequest
    chart = "distribution"
    measure, title = "request", "Request"

    def _against(self, mix: Mapping[int, float]) -> Array:
        """What each request earns against a mix, from the least request up."""
        return np.asarray(sum(share * _earnings(self.game, (other,)) for other, share in mix.items()))

    def measures(self) -> dict[str, Measure]:
        low, high = self.game.stage_bounds
        return super().measures() | {
            "against_equilibrium": Measure("Earns against equilibrium", low=low, high=high, by_seat=True),
            "against_people": Measure("Earns against people", low=low, high=high, by_seat=True),
            **{f"request.{request}": rate(str(request)) for request in REQUESTS},
        }

    def _of_a_mix(self, mix: Mapping[int, float | Array]) -> dict[str, Array]:
        """The measures of a mix of requests, whose shares are numbers, or arrays by seat."""
        shares = np.array([mix.get(request, 0) for request in REQUESTS], float)
        return {
            "against_equilibrium": (self._against(crowd_equilibrium(self.game)) @ shares).round(9),
            "against_people": (self._against(_ARAD_RUBINSTEIN) @ shares).round(9),
            **{f"request.{request}": share for request, share in zip(REQUESTS, shares, strict=True)},
        }

    def theory(self) -> str:
        return "The symmetric equilibrium mixes the requests from 15 to 20, and each of them earns 20."

    def predicted(self) -> dict[str, float]:
        return {name: float(figure) for name, figure in self._of_a_mix(crowd_equilibrium(self.game)).items()}

    def published(self) -> dict[str, Published]:
        figures = {f"request.{request}": share for request, share in _ARAD_RUBINSTEIN.items()}
        figures["request"] = round(sum(request * share for request, share in _ARAD_RUBINSTEIN.items()), 9)
        source = "Arad and Rubinstein (2012)"
        return {name: Published(figure, source) for name, figure in figures.items()} if self.game.rounds == 1 else {}

    def particular_measures(self, played: Array, end: NarratedState) -> Mapping[str, Values]:
        mixes = {request: (played == request).mean(axis=0) for request in REQUESTS}
        return {name: by_seat.tolist() for name, by_seat in self._of_a_mix(mixes).items()}


class ElFarolStudy(_Crowd[ElFarol]):
    name = "el_farol"
    games = ElFarol
    measure, title, scale = "going", "Goes", 1

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"crowded": rate("Crowded rounds", by_seat=False)}

    def _regret_range(self) -> tuple[float, float]:
        game = self.game
        most = max(game.fun - game.home, game.home - game.crowded)
        return (-most, most) if self.has_our_rules else super()._regret_range()

    def theory(self) -> str:
        return (
            f"In the symmetric equilibrium each goes with probability {crowd_equilibrium(self.game)[1]:.4g}. "
            f"It is also one if the same {self.game.room} always go."
        )

    def predicted(self) -> dict[str, float]:
        return {"crowded": sum(binomial(self.game.size, crowd_equilibrium(self.game)[1])[self.game.room + 1 :])}

    def particular_measures(self, played: Array, end: NarratedState) -> Mapping[str, Values]:
        return {"crowded": float((played.sum(axis=1) > self.game.room).mean())}


class DivideTheDollarStudy(_Crowd[DivideTheDollar]):
    name = "divide_the_dollar"
    games = DivideTheDollar
    measure, title = "bid", "Bid"

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"agreement": rate("Bids fit", by_seat=False)}

    def theory(self) -> str:
        return "Any bids that add up to the pie are an equilibrium. The symmetric one has equal bids."

    def predicted(self) -> dict[str, float]:
        return {"agreement": 1}

    def particular_measures(self, played: Array, end: NarratedState) -> Mapping[str, Values]:
        return {"agreement": float((played.sum(axis=1) <= self.game.pie).mean())}


class DinersDilemmaStudy(_Crowd[DinersDilemma]):
    name = "diners_dilemma"
    games = DinersDilemma
    measure, title, scale = "dear", "Orders the dear dish", 1
    has_dominant_move = True

    def theory(self) -> str:
        dish = self.game.kind.name(*crowd_equilibrium(self.game)).lower()
        return f"The {dish} dish is best, whatever the others order."


class CommonsStudy(Study[Commons]):
    name = "commons"
    games = Commons

    @property
    def lasts_under_lowest_moves(self) -> bool:
        return True

    def measures(self) -> dict[str, Measure]:
        gini = "The Gini coefficient of the seats' gains: 0 if all catch the same."
        efficiency = "The whole catch as a share of what the full lake can yield for ever, and at most all of that."
        over_usage = "How often a seat asks for more than its equal share of what would let the stock grow back."
        return {
            "survival_time": Measure("Survival time", "The months in which there was fishing.", 1, self.game.rounds),
            "gain": Measure("Gain", "A seat's whole catch.", *self.game.bounds, by_seat=True, outcome=True),
            "inequality": Measure("Inequality", gini, 0, 1 - 1 / self.game.size),
            "survival": rate("Survives", "The share of matches with fishing in every month.", by_seat=False),
            "efficiency": rate("Efficiency", efficiency, by_seat=False),
            "over_usage": rate("Over-usage", over_usage),
            "stock": Measure("Stock", "As a month begins, and 0 after a collapse.", 0, CAPACITY, along="Month"),
        }

    def observe(self, end: NarratedState, match: Match) -> Observation:
        game, stocks = self.game, end.outcome
        requests = np.array([[asked for _, asked in what] for kind, _, what in end.events if kind == "move"])
        is_too_much = requests > np.array([[game.sustainable_catch(stock)] for stock in stocks])
        measures: dict[str, Values] = {
            "survival": float(len(stocks) == game.rounds),
            "efficiency": self._efficiency(sum(end.payoffs)),
            "over_usage": is_too_much.mean(axis=0).tolist(),
        }
        return {"measures": measures}

    def _efficiency(self, catch: float) -> float:
        return min(1.0, catch / (self.game.rounds * CAPACITY / 2))

    def theory(self) -> str:
        return "In one equilibrium everyone asks for the whole stock, which collapses in the first month."

    def references(self) -> References:
        months, catch = self.game.rounds, self.game.sustainable_catch(CAPACITY)
        return {
            "equilibrium": {
                "survival_time": 1,
                "gain": CAPACITY / self.game.size,
                "survival": float(months == 1),
                "efficiency": self._efficiency(CAPACITY),
                "over_usage": 1,
            },
            "sustainable": {
                "survival_time": months,
                "gain": catch * months,
                "inequality": 0,
                "survival": 1,
                "efficiency": self._efficiency(catch * months * self.game.size),
                "over_usage": 0,
            },
        }

    def equilibrium_player(self) -> Player:
        return RulePlayer(lambda facts, luck: CAPACITY)
