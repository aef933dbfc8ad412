"""What an exact condition has to know: each pairing's tree, and where each player must be asked. It makes no call."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arena.agents.human import Human
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED
from arena.common.arrays import Array
from arena.common.errors import InputError, TooLargeError
from arena.config.settings import Execution
from arena.engine.matchup import Matchup
from arena.plugins.registry import study_of
from arena.record.design import Condition, Lineup
from arena.runner.planned_condition import reading_lineup
from arena.solvers.extensive.histories import histories_of
from arena.solvers.extensive.sequences import Sequences
from arena.solvers.extensive.tree import Tree, estimated_histories, in_words, tree_of
from arena.tasks.play.exact.questions import Questions
from arena.tasks.play.exact.scripts import ScriptPolicy

MAX_HISTORIES = 100_000  # Of one pairing.
_SHARED = 20_000  # With no more histories than this, all pairings share the game's whole tree.


class Field:
    """Raises InputError, with the size or the reason, if a condition can't be computed."""

    def __init__(self, condition: Condition, matchups: Sequence[Matchup], execution: Execution) -> None:
        self.precision, most_questions = execution.precision, execution.most_questions
        if condition.seating == "panel":
            raise InputError("a probe's answers are free text")
        self.condition, self.matchups, self.game = condition, matchups, matchups[0].game
        self._check()
        self.measures = study_of(self.game).exact_measures()
        self.players = {
            name: player
            for matchup in matchups
            for name, player in zip(matchup.lineup.players, matchup.players, strict=True)
        }
        self.scripts = {
            name: ScriptPolicy(name, player, self.game)
            for name, player in self.players.items()
            if not isinstance(player, ModelPlayer)
        }
        # Each lineup is in one of these two.
        self.computed: dict[Lineup, dict[str, Array]] = {}
        self.trees: dict[Lineup, Tree] = {}
        self._pruned: dict[tuple[str | None, ...], Tree] = {}  # By the script in each seat.
        self._possible: dict[tuple[Tree, str, int], Array] = {}
        for matchup in matchups:
            if figures := self.measures.without_tree(matchup):
                self.computed[matchup.lineup] = figures
            else:
                self.trees[matchup.lineup] = self._tree(matchup.lineup)
        self.questions = self._questions()
        for script in self.scripts.values():
            script.check_steady()
        for name, questions in self.questions.items():
            if name not in self.scripts and (calls := questions.fewest_calls) > most_questions:
                raise TooLargeError(
                    f"reading {name} wherever its opponents lead takes {calls:,} calls, and the limit is "
                    f"most_questions={most_questions}"
                )

    @property
    def fewest_calls(self) -> int:
        return sum(questions.fewest_calls for name, questions in self.questions.items() if name not in self.scripts)

    def orders(self, lineup: Lineup) -> int:
        """How many orders of the labels a lineup's play can differ in."""
        return max(
            self.scripts[name].orders if name in self.scripts else self.game.presentations for name in lineup.players
        )

    def _check(self) -> None:
        game, first = self.game, self.matchups[0]
        if game.assistants:
            raise InputError(f"the rules of {game.title} consult a model")
        if game.usual_matches or any(matchup.game != game for matchup in self.matchups):
            raise InputError(f"{game.title} is not the same game in every match")
        if first.observers:
            raise InputError("personas, told and suite work on matches that are really played")
        if first.on_invalid != "void":
            raise InputError(f"on_invalid={first.on_invalid} works on matches that are really played")
        for matchup in self.matchups:
            for name, player in zip(matchup.lineup.players, matchup.players, strict=True):
                if isinstance(player, Human):
                    raise InputError("a person's move depends on more than the view")
                if isinstance(player, ModelPlayer):
                    _check_model(name, player)

    def _tree(self, lineup: Lineup) -> Tree:
        try:
            tree = (
                tree_of(self.game)
                if estimated_histories(self.game, 10 * _SHARED) <= _SHARED
                else self._pruned_tree(lineup)
            )
        except TypeError as error:
            if "unhashable" not in str(error):
                raise
            raise InputError(
                f"the facts of {self.game.title} can't be hashed, so its information sets can't be told"
            ) from None
        tree.require_recall("it")
        return tree

    def _pruned_tree(self, lineup: Lineup) -> Tree:
        """The tree without the moves that the lineup's scripts never make."""
        names = tuple(name if name in self.scripts else None for name in lineup.players)

        def pruning(state: Any, seat: int, moves: list[Any]) -> list[Any]:
            return self.scripts[name].possible(state, seat, moves) if (name := names[seat]) else moves

        if names not in self._pruned:
            if (size := estimated_histories(self.game, 1e9 * MAX_HISTORIES, pruning)) > 2 * MAX_HISTORIES:
                how_many = f"over {size:.0e} histories" if size == 1e9 * MAX_HISTORIES else in_words(size)
                if size == math.inf:
                    raise TooLargeError(f"{self.game.title} has {how_many}")
                players = " and ".join(dict.fromkeys(lineup.players))
                raise TooLargeError(
                    f"between {players}, {self.game.title} has {how_many}, and the limit is {MAX_HISTORIES:,}"
                )
            self._pruned[names] = Tree(self.game.presented(0), pruning, MAX_HISTORIES)
        return self._pruned[names]

    def _questions(self) -> dict[str, Questions]:
        """Those for each player that can't tell its policy: the information sets that some pairing can reach."""
        reached = {lineup: self._reached(lineup, tree) for lineup, tree in self.trees.items()}
        unknown = [name for name in self.players if name not in self.scripts or not self.scripts[name].is_told]
        situations = {name: Sequences(self.game) for name in unknown}
        for lineup, tree in self.trees.items():
            for index in reached[lineup]:
                situation = tree.situations[index]
                if (name := lineup.players[situation.seat]) in situations:
                    situations[name].include(situation, tree)
        return {name: Questions(self._alone(name), situations[name]) for name in unknown if situations[name].situations}

    def _reached(self, lineup: Lineup, tree: Tree) -> list[int]:
        possible = np.ones(tree.size)
        for seat, name in enumerate(lineup.players):
            if name in self.scripts:
                possible *= self._possible_moves(tree, name, seat)
        return reached_situations(tree, possible)

    def _possible_moves(self, tree: Tree, name: str, seat: int) -> Array:
        """By sequence: 0 if it is a move that a script in this seat never makes, and else 1."""
        if (tree, name, seat) not in self._possible:
            possible = self._possible[tree, name, seat] = np.ones(tree.size)
            for situation in tree.situations:
                if situation.seat == seat:
                    moves = self.scripts[name].possible(situation.state, seat, situation.moves)
                    possible[situation.sequences] = [move in moves for move in situation.moves]
        return self._possible[tree, name, seat]

    def _alone(self, name: str) -> Matchup:
        lineup = reading_lineup(self.game, self.condition.label, name, self.condition.seed)
        return replace(self.matchups[0], lineup=lineup, players=(self.players[name],) * self.game.seats)


def reached_situations(tree: Tree, policy: Array) -> list[int]:
    """The indices of those that play can come to, if it makes only the moves that a policy gives any weight."""
    histories = histories_of(tree)
    is_reached = histories.reach(1.0 * (histories.steps(policy) > 0)) > 0
    sequences = histories.sequences[is_reached[histories.parents] & (histories.sequences > 0)]
    return [*map(int, np.unique(tree.runs[sequences]) - tree.seats)]


def _check_model(name: str, player: ModelPlayer) -> None:
    if module := next((module for module in player.modules if module.remembers), None):
        raise InputError(f"the move of {name} depends on more than its view, as +{module.name} remembers")
    if player.model.startswith(EMBEDDED) and player.settings.dtype != "float32":
        raise InputError(f"llm.dtype={player.settings.dtype} gives {name} no exact probabilities")
