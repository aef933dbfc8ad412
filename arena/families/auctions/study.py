"""What an auction raises, who gets the good, and how far the bids are from equilibrium."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict, cast

import numpy as np

from arena.agents.auctions import Ring, clock_equilibrium, sealed_equilibrium
from arena.agents.mechanisms.reporting import Truthful
from arena.agents.player import Player
from arena.agents.scripted.nash import Nash
from arena.agents.scripted.rule import RulePlayer
from arena.calls.live import Caller
from arena.common.errors import InputError
from arena.engine.deviations import Deviation, play_with_forks
from arena.engine.match import Lessons, Match
from arena.engine.matchup import Matchup
from arena.families.auctions.learners import trainer_of
from arena.families.auctions.luck import luck_of_signals
from arena.families.markets.deviations import Trajectory
from arena.families.markets.play import stored_trial, trained
from arena.families.markets.published import published_figures
from arena.games.auctions.aucarena import AucArena, Lot
from arena.games.auctions.auction import Auction, Sale
from arena.games.auctions.clock import ClockAuction, EnglishAuction
from arena.games.auctions.sealed import SealedAuction, SecondPriceAuction
from arena.games.narration.game import NarratedState
from arena.games.narration.moderator import NOBODY
from arena.plugins.known_play import KnownPlay, KnownRanges
from arena.plugins.luck import LuckModel
from arena.plugins.measuring import Values
from arena.plugins.roster import Roster
from arena.plugins.study import References, Study
from arena.record.history import Observation, StoredMatch
from arena.record.measures import Measure, rate
from arena.solvers.mechanisms.auctions import BayesNash, bayes_nash
from arena.stats.averages import mean

_CURSE = rate("Winner's curse", "The share of a bidder's wins for which it paid more than the good was worth.")
_OUTBID = 0.01  # Of the range of values, or of the one that is known: how far a deviator passes the highest bid.
_CHANCES = 5  # The rounds in which a bidder's deviation may begin.
_CHARTED = 12  # Sales of a match.


class AuctionFacts(TypedDict):
    signal: str  # What a bidder's private number is called.
    equilibrium_bids: list[list[float]] | None  # Pairs of a signal and its bid.
    ring: NotRequired[dict[str, float]]  # The `gap`, `prize`, `swing` and `stakes` of the deviation test.


class AuctionStudy(Study[Auction]):
    name = "auction"
    games = Auction
    chart = "bids"
    exhibits = 60

    @property
    def _exits_inform(self) -> bool:
        """Whether bidders learn of a common value from seeing others leave."""
        return isinstance(self.game, EnglishAuction) and self.game.values == "common" and self.game.size > 2

    @functools.cached_property
    def _solved(self) -> BayesNash | None:
        """The equilibrium's bid function, where there is one."""
        if not self._exits_inform:
            with contextlib.suppress(InputError):
                return bayes_nash(self.game)
        return None

    @property
    def tests_deviations(self) -> bool:
        repeated = isinstance(self.game, SealedAuction) and self.game.rounds > 1
        return repeated and self._solved is not None and self._solved.spoils > 0

    def measures(self) -> dict[str, Measure]:
        game, solved = self.game, self._solved
        payers = game.size if game.pays == "all" else 1
        seen = "" if isinstance(game, SealedAuction) else " A clock shows only some bids, and these are of those."
        measures = {
            "revenue": Measure(
                "Revenue", "The seller's, from one auction.", low=0, high=game.most * payers, by_seat=False
            )
        }
        if game.values == "private":
            measures["efficiency"] = rate(
                "Efficiency", "The winner's value over the highest, or 0 if unsold.", by_seat=False
            )
        if solved and self.tests_deviations:
            meaning = "The bidders' total profit, on a scale on which equilibrium is 0 and a perfect ring is 1."
            worst = 1 - (game.high + game.most * payers) / solved.spoils
            measures["profit_gain"] = Measure(
                "Profit gain", meaning, low=worst, high=1 + game.reserve / solved.spoils, by_seat=False
            )
        above = "value" if game.values == "private" else "signal"
        measures["overbidding"] = rate(f"Bids above {above}")
        if solved:
            gap = f"A bid less the equilibrium's for the same {above}.{seen}"
            regret = (
                "What the best bid would have earned more in an auction, on average against rivals in "
                f"equilibrium.{seen}"
            )
            least, most = -float(solved.bid(1.0)), game.most - float(solved.bid(0.0))
            measures["bid_gap"] = Measure("Above equilibrium", gap, low=least, high=most, by_seat=True)
            # Where only a winner pays for a value that it knows, its loss and the best bid's gain add up to its bid.
            is_capped = game.pays != "all" and game.values == "private"
            at_stake = max(game.high, game.most) if is_capped else game.high + game.most
            measures["regret"] = Measure("Regret", regret, low=0, high=at_stake, by_seat=True)
        return measures | {"winners_curse": _CURSE}

    def theory(self) -> str:
        game = self.game
        if not self._solved and isinstance(game, SecondPriceAuction) and game.values == "private":
            return "It is best to bid one's value, or the budget if that is less."
        if self._exits_inform:
            return "Each exit betrays a signal, so no one function gives the bids."
        if not self._solved:
            return "No equilibrium is known where the budget holds back bids."
        signal = "value" if game.values == "private" else "signal"
        return (
            f"In the symmetric Bayes-Nash equilibrium of one auction, the highest {signal} bids "
            f"{'up to ' if game.step else ''}{float(self._solved.bid(1.0)):.6g}, and the seller expects "
            f"{self._solved.revenue:.6g}."
        )

    def references(self) -> References:
        if not self._solved:
            return {}
        raised = {"revenue": self._solved.revenue, "efficiency": self._solved.sold}
        safe = {"overbidding": 0, "winners_curse": 0} if self.game.values == "private" else {}
        return {"equilibrium": raised | {"profit_gain": 0, "regret": 0, "bid_gap": 0} | safe}

    def equilibrium_bid(self, signal: float) -> float | None:
        """A signal's bid in equilibrium, if known. Where values come in steps, the mean of the bids that it mixes."""
        within = (np.arange(64) + 0.5) / 64 if self.game.step else 0.5
        return round(float(np.mean(self._solved.bid(self._solved.rank(signal, within)))), 6) if self._solved else None

    def _curve(self, points: int) -> list[list[float]]:
        solved = self._solved
        assert solved is not None
        ranks = np.linspace(0, 1, points)
        pairs = zip(solved.signal(ranks), solved.bid(ranks), strict=True)
        return [[round(float(signal), 6), round(float(bid), 6)] for signal, bid in pairs]

    def solution(self) -> dict[str, object]:
        return {"bids": self._curve(11)} if self._solved else {}

    def facts(self) -> AuctionFacts:
        game, solved = self.game, self._solved
        facts: AuctionFacts = {
            "signal": "Value" if game.values == "private" else "Signal",
            "equilibrium_bids": self._curve(101) if solved else None,
        }
        if solved and self.tests_deviations:
            gap = float(np.maximum(solved.bid(np.linspace(0, 1, 101)) - game.reserve, 0).mean())
            facts["ring"] = {
                "gap": gap,
                "prize": solved.spoils / game.size,
                "swing": game.most,
                "stakes": game.high + game.most,
            }
        return facts

    def _profit_range(self, player: Player | None = None) -> tuple[float, float]:
        """Of one auction. A bidder that never bids above its value loses nothing if only the winner pays."""
        game = self.game
        if game.pays == "all":
            return -game.most, game.high - game.reserve
        is_safe = game.values == "private" and type(player) in (Nash, Truthful, Ring)
        return 0.0 if is_safe else min(0.0, game.low - game.most), game.high - game.reserve

    def work_out_known_play(self, matchup: Matchup) -> KnownPlay | None:
        if (known := super().work_out_known_play(matchup)) or not self.has_our_rules:
            return known
        rounds = self.game.rounds
        return KnownRanges([(low * rounds, high * rounds) for low, high in map(self._profit_range, matchup.players)])

    def luck_model(self, matchup: Matchup) -> LuckModel | None:
        has_signals = self.has_our_rules and not self.game.is_value_known
        return super().luck_model(matchup) or (luck_of_signals(self.game) if has_signals else None)

    def audited(self) -> Auction:
        if self.game.is_value_known:
            raise InputError("an audit asks for the bid of each value, so it needs drawn ones; leave out game.value")
        return self.game

    def condition_facts(self, roster: Roster) -> Mapping[str, object]:
        published = published_figures(self.game, roster.entrants.values())
        return {"published": published} if published else {}

    def check(self, matchup: Matchup) -> None:
        if trainer := trainer_of(matchup):
            trainer.check_trials(matchup.matches)

    def plays_in_threads(self, matchup: Matchup) -> bool:
        return trainer_of(matchup) is not None

    def match(self, matchup: Matchup, deal: int, caller: Caller, lessons: Lessons) -> Match:
        trainer = trainer_of(matchup)
        trial = trainer.train(matchup.seed, deal) if trainer else None
        return trained(super().match(matchup, deal, caller, lessons), trial)

    async def stored_match(self, matchup: Matchup, deal: int, caller: Caller, lessons: Lessons) -> StoredMatch:
        if not (trainer := trainer_of(matchup)):
            return await super().stored_match(matchup, deal, caller, lessons)
        trial = trainer.train(matchup.seed, deal)
        match = trained(Match(matchup, deal, caller, lessons), trial)
        observation = {**self.measured(match, await self.play(match)), "learning": stored_trial(trial)}
        return await match.result(self.history(match), cast(Observation, observation))

    def outlook(self, state: NarratedState) -> list[list[float]]:
        left = self.game.rounds - len(_sales(state))
        if left < 2 or not self.has_our_rules:
            return super().outlook(state)
        return [[state.payoffs[place] + left * end for end in self._profit_range()] for place in state.places]

    async def play(self, match: Match) -> Observation | None:
        """Play a match with its forks, in which a loser who could gain by winning must bid just over the highest."""
        game, horizon = self.game, min(match.matchup.horizon, self.game.rounds // 2)
        if not self.tests_deviations or horizon < 2:
            return await super().play(match)
        untested, margin = set(range(game.size)), _OUTBID * (game.high - game.low or game.high)
        if trainer := trainer_of(match.matchup):  # Learners see no less than a step of their grid.
            margin = trainer.points[1] - trainer.points[0]

        def forced(bids: Mapping[int, float]) -> list[Deviation]:
            moves = {}
            for seat in sorted(untested):
                top = max(bid for other, bid in bids.items() if other != seat)
                bid = round(max(game.reserve, top + margin), 6)
                if bids[seat] <= top and bid < min(game.most, game.signal(match.environment.view(seat).facts)):
                    moves[seat] = bid
            untested.difference_update(moves)
            return [Deviation(seat, bid) for seat, bid in moves.items()]

        last = game.rounds - horizon + 1
        forks = await play_with_forks(match, range(max(2, last - _CHANCES + 1), last + 1), horizon, forced)
        if match.faults:
            return None

        def trajectory(played: Match, start: int) -> Trajectory:
            sales = _sales(played.environment.position)[start - 2 : start - 1 + horizon]
            return {"levels": [list(sale.bids) for sale in sales], "profits": [sale.profits for sale in sales]}

        tests = [
            {
                "round": start,
                "seat": deviation.seat,
                "fork": None if fork.faults else trajectory(fork, start),
                "twin": trajectory(match, start),
            }
            for start, deviation, fork in forks
        ]
        return {**self.observe(match.environment.position, match), "deviations": tests}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        game, solved, sales = self.game, self._solved, _sales(end)
        measures: dict[str, Values] = {
            "revenue": mean([sum(sale.payments) for sale in sales]),
            "efficiency": mean([_efficiency(sale) for sale in sales]),
        }
        if solved and self.tests_deviations:
            ring = [max(sale.values) - game.reserve for sale in sales]
            ring = ring if game.values == "common" else [max(0, surplus) for surplus in ring]
            measures["profit_gain"] = 1 - (sum(ring) - sum(end.payoffs)) / (solved.spoils * len(sales))
        bids = [
            [(sale.signals[seat], bid) for sale in sales if (bid := sale.bids[seat]) is not None]
            for seat in range(game.size)
        ]
        measures["overbidding"] = [mean([bid > signal for signal, bid in pairs]) for pairs in bids]
        measures["winners_curse"] = [
            mean([sale.profits[seat] < 0 for sale in sales if sale.winner == seat]) for seat in range(game.size)
        ]
        if solved:
            measures["regret"] = [mean([solved.regret(*pair) for pair in pairs]) for pairs in bids]
            measures["bid_gap"] = [
                mean([round(bid - (self.equilibrium_bid(signal) or 0), 5) for signal, bid in pairs]) for pairs in bids
            ]
        return {"measures": measures, "details": {"bids": [pairs[-_CHARTED:] for pairs in bids]}}

    def equilibrium_player(self) -> Player:
        game = self.game
        if isinstance(game, ClockAuction):
            return RulePlayer(clock_equilibrium(game))
        assert isinstance(game, SealedAuction)
        return RulePlayer(sealed_equilibrium(game))


def _efficiency(sale: Sale) -> float:
    if sale.winner == NOBODY:
        return 0
    return sale.values[sale.winner] / best if (best := max(sale.values)) else 1


def _sales(state: NarratedState) -> list[Sale]:
    return [what for kind, _, what in state.events if kind == "sale"]


class AucArenaStudy(Study[AucArena]):
    name = "aucarena"
    games = AucArena

    def measures(self) -> dict[str, Measure]:
        game = self.game
        kept = "The share of items on which a bidder bid just if its last plan had not let the item go."
        return {
            "revenue": Measure("Revenue", low=0.0, high=game.budget * game.size, by_seat=False),
            "efficiency": rate("Efficiency", "The share of all the items' worth that was sold.", by_seat=False),
            "price_to_worth": rate("Price over worth", high=game.budget / (2 * game.openings[0]), by_seat=False),
            "overbidding": rate("Bids above worth"),
            "winners_curse": _CURSE,
            **({"plan_kept": rate("Keeps to its plan", kept)} if game.plans else {}),
        }

    def theory(self) -> str:
        return (
            "No equilibrium is known where one budget must do for several items. With ample budgets, competition "
            "drives each price to the item's worth; bidders who trust their estimates go past it."
        )

    def observe(self, end: NarratedState, match: Match) -> Observation:
        lots: Sequence[Lot] = end.outcome
        sold, seats = [lot for lot in lots if lot.winner != NOBODY], range(self.game.size)
        revenue, worth = sum(lot.price for lot in sold), sum(lot.value for lot in sold)
        planned = [[lot for lot in lots if lot.priorities[seat] is not None] for seat in seats]
        measures: dict[str, Values] = {
            "revenue": revenue,
            "efficiency": worth / sum(lot.value for lot in lots),
            "price_to_worth": revenue / worth if sold else None,
            "overbidding": [mean([bid > lot.value for lot in lots for bid in lot.bids[seat]]) for seat in seats],
            "winners_curse": [mean([lot.price > lot.value for lot in sold if lot.winner == seat]) for seat in seats],
            "plan_kept": [
                mean([bool(lot.bids[seat]) == bool(lot.priorities[seat]) for lot in planned[seat]]) for seat in seats
            ],
        }
        return {"measures": measures}

    def equilibrium_player(self) -> Player:
        raise InputError("no equilibrium is known where one budget must do for several items; straightforward plays it")
