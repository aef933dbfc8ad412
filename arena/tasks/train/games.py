"""A game's payoffs as preferences: a move is preferred as it earns more against the policy itself."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.prompt import prompt
from arena.agents.player import Player
from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.reporting.text import seat_name
from arena.runner.plan import Plan
from arena.solvers.extensive.best_response import earnings, nash_conv, values
from arena.solvers.extensive.tree import Tree
from arena.solvers.learning.self_play import Policies
from arena.tasks.audit.conduct import cases
from arena.tasks.audit.subject import orders
from arena.tasks.train.lessons import Lesson, Prompt


class SelfPlay(Lesson):
    """Each information set is a prompt, under each framing and order of labels of the plan's audit."""

    measure = "nash_conv"
    boldness = 20.0

    def __init__(self, plan: Plan, teacher: Player | None) -> None:
        self._trees: list[Tree] = []
        prompts, demonstrated = [], []
        for case in cases(plan):
            if not case.tree:
                why = case.too_large or f"{case.matchups[0].game.title} is not audited by its tree"
                raise InputError(f"self-play needs a game whose information sets can all be listed, but {why}")
            for game, player in (
                (each.game.presented(at), each.players[0]) for each in case.matchups for at in range(orders(each))
            ):
                self._trees.append(case.tree)
                for situation in case.tree.situations:
                    view = game.view(situation.state, situation.seat)
                    assert view.asked is not None
                    is_model = isinstance(player, ModelPlayer)
                    messages = prompt(view, player.settings) if isinstance(player, ModelPlayer) else []
                    answers = [*map(view.asked.show, situation.moves)] if is_model else situation.labels
                    caption = f"{seat_name(situation.seat)} {situation.caption}"
                    prompts.append(Prompt(caption, messages, answers, view.asked))
                    if teacher:
                        if (shown := teacher.seated(game, situation.seat).policy(view)) is None:
                            raise InputError("demonstrations takes a player that can state its policy, such as nash")
                        demonstrated.append(np.array([shown.get(move, 0.0) for move in situation.moves]))
        self.prompts, self.demonstrated = prompts, demonstrated

    def _profiles(self, policies: Policies) -> Iterator[tuple[Tree, Array]]:
        start = 0
        for tree in self._trees:
            own = policies[start : (start := start + len(tree.situations))]
            yield tree, np.exp(np.concatenate([np.zeros(tree.seats), *own]))

    def tables(self, policies: Policies) -> Sequence[Array]:
        """One move is surely preferred to another if it earns the whole range of payoffs more.

        Earnings are weighted by the chance that the others lead there, as in counterfactual regret minimisation.
        """
        found = []
        for tree, policy in self._profiles(policies):
            worth = values(tree, earnings(tree, tree.plan(policy)), policy) / (2 * np.ptp(tree.payoffs) or 1)
            found += [0.5 + (own[:, None] - own)[None] for own in (worth[each.sequences] for each in tree.situations)]
        return found

    def distance(self, policies: Policies) -> float:
        return float(np.mean([nash_conv(*each) for each in self._profiles(policies)]))

    def weights(self, policies: Policies) -> Sequence[Array]:
        """A round counts at an information set as often as the seat's own moves led there."""
        plans = [(tree, tree.plan(profile)) for tree, profile in self._profiles(policies)]
        return [plan[each.sequences] for tree, plan in plans for each in tree.situations]
