"""Ask a player what it does in each situation of a game, under one presentation."""

import contextlib
import itertools
from collections.abc import Sequence
from typing import Generic, Literal, TypeVar

import numpy as np

from arena.agents.inspection import stated_policy
from arena.agents.llm.messages import UnscorableError
from arena.agents.llm.mixture import Mixture
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED, HUMAN
from arena.agents.player import Decision, FunctionPlayer, NoMove, Player
from arena.calls.concurrency import run_concurrently
from arena.calls.live import Caller
from arena.calls.sources import CallSource
from arena.calls.stopping import BudgetError
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError, InputError
from arena.engine.match import no_calls
from arena.engine.matchup import Matchup
from arena.games.luck import Deal
from arena.games.rules import View
from arena.solvers.extensive.sequences import InformationSet, Sequences
from arena.stats.statements import StatementTally

S = TypeVar("S", bound=Sequences)
ReadingMethod = Literal["script", "scores", "top_logprobs", "sampled"]  # From the most exact to the least.

MAX_SAMPLES = 5_000_000
# When sampling stops, unless a precision is given: at a half-width, as a share of the range of payoffs, or after so
# many samples for each question. A script's samples cost next to nothing.
MODEL_GOAL, SCRIPT_GOAL = (0.025, 200), (0.005, 2000)
_UNREAD = 0.1  # With a larger share of situations that gave no probabilities, a model is sampled.
_PATIENCE = 4  # A situation that has given no move in so many tries is not asked again.
_TRIES = 20  # A script is taken to be deterministic if it draws no luck and agrees with itself so often.


class Reading(Generic[S]):
    """A player's policy under one framing and one order of the labels, as far as it has been asked.

    Calls that score are stored under the deal `order`, and those for the kth sample of a situation under the deal
    `order + k * presentations`. A mixture that a model states is a sample too, as it may vary from call to call.
    """

    def __init__(self, matchup: Matchup, order: int, tree: S, call_source: CallSource) -> None:
        self.matchup, self.order, self.tree, self._call_source = matchup, order, tree, call_source
        self.game = matchup.game.presented(order)
        self._player = matchup.players[0]
        self.method: ReadingMethod = "sampled"
        self.weights = np.zeros(tree.size)  # By sequence: its probability, or the sum of that over the samples.
        self._least = np.zeros(tree.size)  # By sequence: a lower bound on a probability that was scored.
        self.asked = np.zeros(len(tree.situations), int)  # By situation: how many samples were asked for.
        self._missed = np.zeros(len(tree.situations), int)  # By situation: how many of those gave no move.
        self.legal_mass: list[float] = []  # For each scored reply: the probability that went to legal moves.
        self.has_thought = False  # Whether the model thought before a reply that was scored.
        self._drew_luck = False
        self._callers: dict[int, Caller] = {}  # By deal.
        self.statements: StatementTally | None = None  # If the player states mixtures here.
        if states_mixtures(self._player):
            listed = [Mixture.of(self.game, situation.asked) is not None for situation in tree.situations]
            self.statements = StatementTally(tree, listed) if any(listed) else None

    @property
    def is_model(self) -> bool:
        return isinstance(self._player, ModelPlayer)

    @property
    def policy(self) -> Array:
        return self.tree.policy(self.weights)

    @property
    def counts(self) -> Array:
        """For each sequence, in how many sampled moves its probability would be as well known as it is."""
        return self.statements.effective_counts() if self.statements else self.weights

    @property
    def worth_of_an_answer(self) -> Array:
        """For each situation, how many sampled moves one answer is worth. Only a statement is worth more than 1."""
        if not self.statements:
            return np.ones(len(self.asked))
        return np.maximum(self.tree.by_situation(self.counts) / np.maximum(self.statements.made, 1), 1)

    @property
    def answered(self) -> Array:
        """For each situation, whether the player has made a legal move there."""
        return np.asarray(self.tree.totals(self.weights)[self.tree.starts[self.tree.seats :]] > 0)

    @property
    def given_up(self) -> Array:
        """For each situation, whether a model has failed to answer so often that it is not asked again."""
        return np.asarray(self.is_model & ~self.answered & (self.asked >= _PATIENCE))

    @property
    def is_scored(self) -> bool:
        return self.method in ("scores", "top_logprobs")

    @property
    def least(self) -> Array:
        """For each sequence, its known probability. What a situation's moves leave over is unseen."""
        tree = self.tree
        if self.is_scored:
            least = self._least.copy()
        else:
            tries = tree.totals(self.weights) + np.concatenate([np.zeros(tree.seats), self._missed])[tree.runs]
            least = np.divide(self.weights, tries, out=np.zeros(tree.size), where=tries > 0)
        least[: tree.seats] = 1
        return least

    @property
    def unseen(self) -> Array:
        """For each situation, the probability that the player was not seen to give to any legal move."""
        rest = 1 - self.tree.totals(self.least)[self.tree.starts[self.tree.seats :]]
        was_put = self.is_model | (self._missed > 0)  # A script isn't asked where its own moves never lead.
        return np.asarray(np.where(was_put & (rest > 1e-12), rest, 0.0))

    async def read(self, score: bool = True) -> None:
        """Get probabilities if the player gives them, and else one sample of each situation."""
        player = self._player
        if not isinstance(player, ModelPlayer):
            if self._read_stated_policy() or await self._proves_deterministic():
                self.method = "script"
        elif score and self._may_be_scored(player) and await self._score(player.under(decide="score")):
            self.method = "scores" if player.model.startswith(EMBEDDED) else "top_logprobs"
        else:  # Any scores so far are forgotten.
            self._player = player if player.modules or states_mixtures(player) else player.under(decide="generate")
            self.method, self.weights, self.legal_mass = "sampled", np.zeros(self.tree.size), []
            await self._call_source.ready(self._player, self.matchup.lineup)
            await run_concurrently(range(len(self.asked)), self.sample, self._call_source.concurrency)

    def _may_be_scored(self, player: ModelPlayer) -> bool:
        """Whether a model's scores would be the probabilities with which it plays."""
        if player.modules or player.given.decide in ("generate", "mix"):  # What a module has it write changes them.
            return False
        if player.settings.truncates and player.settings.decide == "generate":
            # It would play under a top_p, a top_k or a min_p, and scores know nothing of them. A stored audit that
            # was scored all the same goes on as it began.
            return self._call_source.was_scored(self.matchup.lineup)
        return True

    async def sample(self, index: int) -> None:
        """Ask once more in the situation with this index, and count the move or the mixture."""
        self.asked[index] += 1
        situation = self.tree.situations[index]
        decision = await self._ask(self._player, index, int(self.asked[index]))
        if isinstance(decision, Decision) and self.statements:
            shares = decision.probabilities or {decision.move: 1.0}
            self.statements.add(index, [shares.get(move, 0.0) for move in situation.moves])
            self.weights[situation.sequences] = self.statements.sums[situation.sequences]
        elif isinstance(decision, Decision):
            self.weights[situation.first + situation.moves.index(decision.move)] += 1
        elif isinstance(decision, NoMove):
            self._missed[index] += 1

    def offered(self, situation: InformationSet) -> dict[str, str]:
        """What the player is shown for each move, by the game's own label, in the order in which they are offered."""
        asked = self._view(situation).asked
        assert asked is not None
        return {str(asked.name(move)): str(asked.show(move)) for move in asked.options or ()}

    def _view(self, situation: InformationSet) -> View:
        return self.game.view(situation.state, situation.seat)

    def _read_stated_policy(self) -> bool:
        """Take a script's own word for its policy, or return False if it doesn't state one everywhere."""
        probabilities = []
        for situation in self.tree.situations:
            stated = stated_policy(self._player, self._view(situation))
            if stated is None:
                return False
            probabilities += [stated.get(move, 0.0) for move in situation.moves]
        self.weights[self.tree.seats :] = probabilities
        return True

    async def _proves_deterministic(self) -> bool:
        """Sample a script a few times everywhere, and say whether it always made the same move, without luck."""
        tries = min(_TRIES, 2 + 20_000 // len(self.asked))
        for _, index in itertools.product(range(tries), range(len(self.asked))):
            await self.sample(index)
        return not self._drew_luck and self.tree.totals(np.sign(self.weights)).max() <= 1

    async def _score(self, player: ModelPlayer) -> bool:
        """Ask a model for its probabilities everywhere, and say whether they can be used."""
        try:
            await self._call_source.ready(player, self.matchup.lineup)
        except UnscorableError:
            return False
        unread = 0

        async def score(index: int) -> None:
            nonlocal unread
            situation = self.tree.situations[index]
            with contextlib.suppress(UnscorableError):
                if isinstance(decision := await self._ask(player, index, 0), Decision):
                    self._note_scores(situation, decision)
            if not self._least[situation.sequences].any():
                unread += 1

        await score(0)  # One call shows whether a provider gives probabilities at all.
        if unread:
            return False
        await run_concurrently(range(1, len(self.asked)), score, self._call_source.concurrency)
        return unread <= _UNREAD * len(self.asked) and not self.has_thought

    def _note_scores(self, situation: InformationSet, decision: Decision) -> None:
        self.has_thought |= decision.follows_thought
        if decision.probabilities and decision.least:
            self.weights[situation.sequences] = [decision.probabilities[move] for move in situation.moves]
            self._least[situation.sequences] = [decision.least[move] for move in situation.moves]
            self.legal_mass.append(decision.legal_mass or 0.0)

    async def _ask(self, player: Player, index: int, sample: int) -> Decision | NoMove | None:
        """The player's decision in a situation. None if it is a script whose own moves never lead there."""
        situation = self.tree.situations[index]
        seat, lineup = situation.seat, self.matchup.lineup
        player = player.seated(self.game, seat)
        deal = self.order + sample * self.game.presentations
        if self.is_model:
            return await self._ask_model(player, index, deal)
        luck = Deal(self.matchup.seed, deal)
        # A script may keep notes, so it first goes through its earlier decisions.
        earlier = [] if isinstance(player, FunctionPlayer) else self._earlier_decisions(situation)
        for step, (place, move) in enumerate([*earlier, (situation, None)]):
            step_luck = luck.decision(seat, step, f"{lineup.key} {index}")
            try:
                decision = await player.decide(self._view(place), step_luck, no_calls(0, step, seat))
            except IllegalMoveError as error:
                raise InputError(f"{lineup.players[0]} made an illegal move {place.caption}: {error}") from None
            self._drew_luck |= step_luck.used
            if place is not situation and getattr(decision, "move", None) != move:
                return None
        return decision

    async def _ask_model(self, player: Player, index: int, deal: int) -> Decision | NoMove:
        situation, lineup = self.tree.situations[index], self.matchup.lineup
        if deal not in self._callers:
            self._callers[deal] = self._call_source.caller(lineup, deal)
        luck = Deal(self.matchup.seed, deal).decision(situation.seat, index, lineup.key)
        return await player.decide(self._view(situation), luck, self._callers[deal](0, index, situation.seat))

    def _earlier_decisions(self, situation: InformationSet) -> list[tuple[InformationSet, object]]:
        """The seat's situations on the way to this one, in order, each with the move that leads on."""
        tree, decisions = self.tree, []
        sequence = situation.parent
        while sequence >= tree.seats:
            earlier = tree.situations[tree.runs[sequence] - tree.seats]
            decisions.append((earlier, earlier.moves[sequence - earlier.first]))
            sequence = earlier.parent
        return decisions[::-1]


def states_mixtures(player: Player) -> bool:
    """Whether a player is a model that is asked for probabilities in place of moves."""
    return isinstance(player, ModelPlayer) and player.settings.decide == "mix" and player.model != HUMAN


async def read_all(readings: Sequence[Reading[S]]) -> None:
    """Ask each question of one player once. Where it gave no probabilities, it isn't asked for them again."""
    unscored_lineups: set[str] = set()
    for reading in readings:
        await reading.read(score=reading.matchup.lineup.key not in unscored_lineups)
        if reading.method == "sampled":
            unscored_lineups.add(reading.matchup.lineup.key)
    # A model that thinks at times might have thought anywhere, so no one reply shows its policy.
    if any(reading.has_thought for reading in readings):
        for reading in readings:
            if reading.is_scored:
                await reading.read(score=False)


async def sample_more(readings: Sequence[Reading[S]], counts: Sequence[int], concurrency: int) -> bool:
    """Ask each question of the readings as many more times as its count says. False if the budget cut that short."""
    questions = [(reading, index) for reading in readings for index in range(len(reading.asked))]
    is_within_budget = True

    async def sample(question: int) -> None:
        nonlocal is_within_budget
        reading, index = questions[question]
        try:
            await reading.sample(index)
        except BudgetError:
            is_within_budget = False

    # Evenly interleaved, so that a batch that the budget cuts short is still in proportion.
    turns = [((turn + 0.5) / count, question) for question, count in enumerate(counts) for turn in range(count)]
    has_models = any(reading.is_model for reading in readings)
    await run_concurrently((question for _, question in sorted(turns)), sample, concurrency if has_models else 1)
    return is_within_budget
