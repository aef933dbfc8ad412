"""How markets are built, played, forked, imported and solved. Their measures and verdict are in `analysis`."""

import itertools
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from arena.agents.player import Player
from arena.agents.pricing.bandit import Bandit
from arena.agents.pricing.learning_firm import Learning, LearningFirm
from arena.agents.pricing.q_learning import QLearning
from arena.agents.pricing.rules import Competitor
from arena.agents.pricing.training import Trainer, Trial
from arena.calls.live import Caller
from arena.common.errors import InputError, validated
from arena.config.presets import defaults
from arena.engine.match import Lessons, Match
from arena.engine.matchup import Matchup
from arena.families.markets.evidence import MarketEvidence
from arena.families.markets.forcing import undercutting
from arena.families.markets.importing import MarketReader
from arena.families.markets.known_rules import has_short_memory
from arena.families.markets.learners import bandit, learner
from arena.families.markets.play import fixed_tables, played_from_tables, played_with_tests, trained
from arena.families.markets.published import published_figures
from arena.families.markets.ranges import profit_ranges
from arena.families.markets.solution import MarketSolution, solution
from arena.families.markets.stored import stored_rules
from arena.formats.play_sheet import Match as SheetMatch
from arena.formats.tables.numbers import Numbers
from arena.games.luck import Deal
from arena.games.pricing import own_demand
from arena.games.pricing.bertrand import Bertrand
from arena.games.pricing.market import Market, MarketState
from arena.games.random_play import random_match
from arena.plugins.known_play import KnownPlay, KnownRanges
from arena.plugins.roster import Roster
from arena.plugins.study import Study
from arena.record.history import Observation, StoredMatch
from arena.solvers.mechanisms.markets import usual_span

_TRIED_TURNS = 1000
_TRAINERS = weakref.WeakKeyDictionary[Matchup, Trainer]()  # Each keeps tables that all of its trials use.


class MarketStudy(Study[Market]):
    games = Market
    sections = {"learning": Learning}
    players = {QLearning.name: learner, Bandit.name: bandit}
    chooses_deviations = True
    reserved = (*MarketEvidence.__annotations__, "own_price", "passages", "path")

    @classmethod
    def completed(cls, game: Market) -> Market:
        """Rules can't call a solver, so a market is handed the ends of its grid."""
        if not game.span:
            fields = game.model_dump(by_alias=True, exclude_unset=True)
            game = validated(type(game), {**fields, "span": usual_span(game)}, "game.")
        if game.has_own_demand():
            own_demand.check_values(game)
        return game

    @property
    def fits_game(self) -> bool:
        """Benchmarks and verdicts follow from `profits`, so they hold only if that is what a match pays."""
        game = self.game
        if not game.overrides(Market, "after", "payoffs"):
            return True
        plain = Market.start(game)
        for step in itertools.islice(random_match(game, Deal(0)), _TRIED_TURNS):
            if not np.allclose(game.payoffs(step.state), plain.totals):
                return False
            if step.turn:
                plain = Market.after(game, plain, step.moves)
        return True

    def rule_facts(self) -> Mapping[str, object]:
        return stored_rules(self.game)

    def condition_facts(self, roster: Roster) -> Mapping[str, object]:
        """Whether this is a published study's condition, whose figures a report shows too; and what its firms are."""
        usual = Learning(**defaults()["learning"])
        players = [entrant.player for entrant in roster.entrants.values()]
        given = {key: value for key, value in self.game.parameters().items() if key not in ("rounds", "window", "span")}
        are_theirs = all(isinstance(player, QLearning) and player.learning == usual for player in players)
        facts: dict[str, object] = {
            "as_published": are_theirs and given == {"grid": 15} and type(self.game) is Bertrand,
            "short_memory": [name for name, entrant in roster.entrants.items() if has_short_memory(entrant.player)],
        }
        if published := published_figures(self.game, roster.entrants.values()):
            facts["published"] = published
        learners = [player.learning for player in players if isinstance(player, QLearning) and not player.saved]
        if learners:
            facts["learning"] = learning = learners[0].model_dump(mode="json", exclude_defaults=True)
            facts |= stored_rules(self.game, learning)
        return facts

    def equilibrium_player(self) -> Player:
        return Competitor()

    def benchmarks(self) -> MarketSolution:
        return solution(self.game)

    def work_out_known_play(self, matchup: Matchup) -> KnownPlay:
        rounds, ranges = self.game.rounds, profit_ranges(self.game, matchup.players)
        return super().work_out_known_play(matchup) or KnownRanges(
            [(low * rounds, high * rounds) for low, high in ranges]
        )

    def outlook(self, state: MarketState) -> list[list[float]]:
        if self.game.overrides(Market, "turn", "after", "payoffs"):
            return super().outlook(state)
        left, ranges = self.game.rounds - state.period, profit_ranges(self.game)
        return [[total + left * end for end in ends] for total, ends in zip(state.totals, ranges, strict=True)]

    def stranger(self) -> str:
        return "price_matcher" if self.game.decides == "price" else "random"

    def check(self, matchup: Matchup) -> None:
        if trainer := self._trainer(matchup):
            trainer.check_trials(matchup.matches)

    @property
    def tests_deviations(self) -> bool:
        return True

    @property
    def length_varies(self) -> bool:
        return False

    def plays_in_threads(self, matchup: Matchup) -> bool:
        return self._trainer(matchup) is not None

    def match(self, matchup: Matchup, deal: int, caller: Caller, lessons: Lessons) -> Match:
        return trained(super().match(matchup, deal, caller, lessons), self._trial(matchup, deal))

    async def stored_match(self, matchup: Matchup, deal: int, caller: Caller, lessons: Lessons) -> StoredMatch:
        market, trial = self.game, self._trial(matchup, deal)
        if trial and not (matchup.observers or self.measures_matches) and (tables := fixed_tables(market, trial)):
            return played_from_tables(matchup, market, deal, trial, tables)
        match = trained(Match(matchup, deal, caller, lessons), trial)
        tested = await played_with_tests(match, market, trial)
        observed = None if match.faults else self.observe(match.environment.position, match)
        return await match.result(self.history(match), {**self.measured(match, observed), **cast(Observation, tested)})

    def deviation(self, moves: Mapping[int, Any], seat: int) -> Any:
        market = self.game
        if market.is_staggered:
            raise InputError("under game.repricing no undercut is worked out; name the move to force, as in move=1.5")
        actions = tuple(market.action(moves[firm]) if firm in moves else None for firm in range(market.firms))
        return undercutting(market, actions, seat)

    @property
    def is_importable(self) -> bool:
        market = self.game
        return market.goods == 1 and not (
            market.shock or market.noise or market.grid or market.entry or market.is_staggered
        )

    @property
    def move_columns(self) -> Sequence[str]:
        return self.game.decides, "move", "action"

    def reader(self, matches: Sequence[SheetMatch], numbers: Numbers, void: bool) -> MarketReader:
        return MarketReader(self.game, matches, numbers, void)

    def _trainer(self, matchup: Matchup) -> Trainer | None:
        if matchup not in _TRAINERS and any(isinstance(player, LearningFirm) for player in matchup.players):
            _TRAINERS[matchup] = Trainer(self.game, matchup.players)
        return _TRAINERS.get(matchup)

    def _trial(self, matchup: Matchup, deal: int) -> Trial | None:
        trainer = self._trainer(matchup)
        return trainer.train(matchup.seed, deal) if trainer else None
