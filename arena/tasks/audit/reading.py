"""Ask a player what it does in each situation of a game, under one presentation."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from arena.agents.llm.messages import UnscorableError
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED
from arena.agents.player import Decision, FunctionPlayer, NoMove, Player
from arena.calls.concurrency import run_concurrently
from arena.calls.live import Caller
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError, InputError
from arena.engine.match import no_calls
from arena.engine.matchup import Matchup
from arena.games.luck import Deal, address
from arena.games.rules import View
from arena.solvers.extensive.tree import InformationSet, Tree
from arena.stats.policies import Errors, bound_errors, influence, sampling_errors

_UNREAD = 0.1  # With a larger share of situations that gave no probabilities, a model is sampled.
_PATIENCE = 4  # A situation that has given no move in so many tries is not asked again.
_TRIES = 20  # A script is taken to be deterministic if it draws no luck and agrees with itself so often.


class Reading:
    """The calls for the kth sample of a situation are stored under the deal `order + k * presentations`, from k = 1."""

    def __init__(self, matchup: Matchup, order: int, tree: Tree, call_source: CallSource) -> None:
        self.matchup, self.order, self.tree, self._call_source = matchup, order, tree, call_source
        self.game, self._player = matchup.game.presented(order), matchup.players[0]
        self.method = "sampled"
        self.weights, self._least = np.zeros(tree.size), np.zeros(tree.size)  # Probabilities, or counts.
        self.asked = np.zeros(len(tree.situations), int)
        self.legal_mass: list[float] = []
        self.has_thought = False  # Whether the model thought before a reply that was scored.
        self._drew_luck = False
        self._callers: dict[int, Caller] = {}

    @property
    def is_model(self) -> bool:
        return isinstance(self._player, ModelPlayer)

    @property
    def policy(self) -> Array:
        return self.tree.policy(self.weights)

    @property
    def answered(self) -> Array:
        """By situation."""
        return np.asarray(self.tree.totals(self.weights)[self.tree.starts[self.tree.seats :]] > 0)

    @property
    def given_up(self) -> Array:
        return np.asarray(self.is_model & ~self.answered & (self.asked >= _PATIENCE))

    def errors(self, in_a_mean: bool = False) -> Errors:
        """`in_a_mean` says that its figures will be averaged with those of other presentations."""
        tree, policy = self.tree, self.policy
        least = self._least if self.method in ("scores", "top_logprobs") else policy * (tree.totals(self.weights) > 0)
        bounds = bound_errors(tree, policy, np.concatenate([np.ones(tree.seats), least[tree.seats :]]))
        if self.method != "sampled":
            return bounds
        drawn = sampling_errors(tree, self.weights, self._seed, in_a_mean)
        return Errors(bounds.over + drawn.over, bounds.under + drawn.under)

    def influence(self) -> Array:
        return influence(self.tree, self.weights, self._seed)

    @property
    def _seed(self) -> int:
        return address(self.matchup.lineup.key, self.order)

    async def read(self, score: bool = True) -> None:
        """Get probabilities if the player gives them, and else one sample of each situation."""
        if isinstance(self._player, ModelPlayer):
            # What a module makes it write first would change the probabilities.
            score = score and not self._player.modules and self._player.given.decide != "generate"
            score = score and (
                not self._is_truncated(self._player) or self._call_source.was_scored(self.matchup.lineup)
            )
            if score and await self._score(self._player.under(decide="score")):
                self.method = "scores" if self._player.model.startswith(EMBEDDED) else "top_logprobs"
                return
            self.method, self.weights, self.legal_mass = "sampled", np.zeros(self.tree.size), []
            self._player = self._player if self._player.modules else self._player.under(decide="generate")
            await self._call_source.ready(self._player, self.matchup.lineup)
            await run_concurrently(range(len(self.asked)), self.sample, self._call_source.concurrency)
        elif self._told() or await self._deterministic():
            self.method = "script"

    @staticmethod
    def _is_truncated(player: ModelPlayer) -> bool:
        """Whether it would play under a top_p, a top_k or a min_p. A move that is scored is drawn without them."""
        return player.settings.truncates and player.settings.decide == "generate"

    async def sample(self, at: int) -> None:
        self.asked[at] += 1
        situation = self.tree.situations[at]
        decision = await self._ask(self._player, at, int(self.asked[at]))
        if isinstance(decision, Decision):
            self.weights[situation.first + situation.moves.index(decision.move)] += 1

    def _view(self, situation: InformationSet) -> View:
        return self.game.view(situation.state, situation.seat)

    def _told(self) -> bool:
        policies = []
        for situation in self.tree.situations:
            if (told := self._player.seated(self.game, situation.seat).policy(self._view(situation))) is None:
                return False
            policies += [told.get(move, 0.0) for move in situation.moves]
        self.weights[self.tree.seats :] = policies
        return True

    async def _deterministic(self) -> bool:
        for _, at in itertools.product(range(min(_TRIES, 2 + 20_000 // len(self.asked))), range(len(self.asked))):
            await self.sample(at)
        return not self._drew_luck and self.tree.totals(np.sign(self.weights)).max() <= 1

    async def _score(self, player: ModelPlayer) -> bool:
        unread = 0
        try:
            await self._call_source.ready(player, self.matchup.lineup)
        except UnscorableError:
            return False

        async def score(at: int) -> None:
            nonlocal unread
            situation, decision = self.tree.situations[at], None
            with contextlib.suppress(UnscorableError):
                decision = await self._ask(player, at, 0)
            self.has_thought |= isinstance(decision, Decision) and decision.follows_thought
            if isinstance(decision, Decision) and decision.probabilities and decision.least:
                self.weights[situation.sequences] = [decision.probabilities[move] for move in situation.moves]
                self._least[situation.sequences] = [decision.least[move] for move in situation.moves]
                self.legal_mass.append(decision.legal_mass or 0.0)
            unread += not self._least[situation.sequences].any()

        await score(0)  # One call shows whether a provider gives probabilities at all.
        if not unread:
            await run_concurrently(range(1, len(self.asked)), score, self._call_source.concurrency)
            return unread <= _UNREAD * len(self.asked) and not self.has_thought
        return False

    async def _ask(self, player: Player, at: int, sample: int) -> Decision | NoMove | None:
        situation, deal = self.tree.situations[at], self.order + sample * self.game.presentations
        seat, lineup = situation.seat, self.matchup.lineup
        player, luck, view = player.seated(self.game, seat), Deal(self.matchup.seed, deal), self._view(situation)
        if self.is_model:
            if deal not in self._callers:
                self._callers[deal] = self._call_source.caller(lineup, deal)
            return await player.decide(view, luck.decision(seat, at, lineup.key), self._callers[deal](0, at, seat))
        # A script may keep notes, so it first goes through its earlier decisions. If it decides one otherwise,
        # it never comes here.
        earlier = () if isinstance(player, FunctionPlayer) else self._earlier(situation)
        for step, (place, move) in enumerate([*earlier, (situation, None)]):
            own, view = luck.decision(seat, step, f"{lineup.key} {at}"), self._view(place)
            try:
                decision = await player.decide(view, own, no_calls(0, step, seat))
            except IllegalMoveError as error:
                raise InputError(f"{lineup.players[0]} made an illegal move {place.caption}: {error}") from None
            self._drew_luck |= own.used
            if place is not situation and getattr(decision, "move", None) != move:
                return None
        return decision

    def _earlier(self, situation: InformationSet) -> Iterable[tuple[InformationSet, object]]:
        def upwards(sequence: int) -> Iterator[tuple[InformationSet, object]]:
            while sequence >= self.tree.seats:
                place = self.tree.situations[self.tree.runs[sequence] - self.tree.seats]
                yield place, place.moves[sequence - place.first]
                sequence = place.parent

        return reversed(list(upwards(situation.parent)))
