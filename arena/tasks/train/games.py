"""A game's payoffs as preferences: a move is preferred as it earns more against the policy itself."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import prompt
from arena.agents.player import Player
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.games.rules import Game
from arena.reporting.text import seat_name
from arena.runner.plan import Plan
from arena.solvers.extensive.best_response import earnings, nash_conv, values
from arena.solvers.extensive.tree import Tree
from arena.solvers.learning.self_play import Policies
from arena.tasks.audit.conduct import cases
from arena.tasks.audit.subject import orders
from arena.tasks.train.lessons import Lesson, Prompt


class SelfPlay(Lesson):
    """A game as a lesson. Each information set is a prompt, under each framing and order of labels of an audit's plan.

    The policy of a `teacher`, if there is one, gives the demonstrations.
    """

    measure = "nash_conv"
    rate_factor = 20.0

    def __init__(self, plan: Plan, teacher: Player | None) -> None:
        self._trees: list[Tree] = []
        self.prompts, self.demonstrated = [], []
        for case in cases(plan):
            if not case.tree:
                why = case.too_large or f"{case.matchups[0].game.title} is not audited by its tree"
                raise InputError(f"self-play needs a game whose information sets can all be listed, but {why}")
            for matchup in case.matchups:
                for order in range(orders(matchup)):
                    self._add(case.tree, matchup.game.presented(order), matchup.players[0], teacher)

    def _add(self, tree: Tree, game: Game[Any, Any], player: Player, teacher: Player | None) -> None:
        """Add the information sets of one presentation of the game."""
        self._trees.append(tree)
        for situation in tree.situations:
            view = game.view(situation.state, situation.seat)
            assert view.asked is not None
            caption = f"{seat_name(situation.seat)} {situation.caption}"
            if isinstance(player, ModelPlayer):
                answers = [*map(view.asked.show, situation.moves)]
                self.prompts.append(Prompt(caption, prompt(view, player.settings), answers, view.asked))
            else:
                self.prompts.append(Prompt(caption, [], situation.labels, view.asked))
            if teacher:
                if (policy := teacher.seated(game, situation.seat).policy(view)) is None:
                    raise InputError("demonstrations takes a player that can state its policy, such as nash")
                self.demonstrated.append(np.array([policy.get(move, 0.0) for move in situation.moves]))

    def _profiles(self, policies: Policies) -> Iterator[tuple[Tree, Array]]:
        """Each presentation's tree, with the probabilities of all its moves in one array."""
        start = 0
        for tree in self._trees:
            yield tree, np.exp(np.concatenate([np.zeros(tree.seats), *policies[start : start + len(tree.situations)]]))
            start += len(tree.situations)

    def tables(self, policies: Policies) -> Sequence[Array]:
        """Preferences from earnings: a move is surely preferred to one that earns the whole range of payoffs less.

        Earnings are weighted by the chance that the others lead there, as in counterfactual regret minimisation.
        """
        tables = []
        for tree, policy in self._profiles(policies):
            worth = values(tree, earnings(tree, tree.plan(policy)), policy) / (2 * np.ptp(tree.payoffs) or 1)
            for situation in tree.situations:
                moves = worth[situation.sequences]
                tables.append(0.5 + (moves[:, None] - moves)[None])
        return tables

    def distance(self, policies: Policies) -> float:
        return float(np.mean([nash_conv(tree, profile) for tree, profile in self._profiles(policies)]))

    def weights(self, policies: Policies) -> Sequence[Array]:
        """Realisation weights: a round counts at an information set as often as the seat's own moves led there."""
        plans = [(tree, tree.plan(profile)) for tree, profile in self._profiles(policies)]
        return [plan[situation.sequences] for tree, plan in plans for situation in tree.situations]
