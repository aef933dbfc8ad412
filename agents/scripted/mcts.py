"""Monte Carlo tree search, from a seat's view alone."""

import math
from collections.abc import Sequence
from typing import Any, Self

from arena.agents.player import Player
from arena.common.errors import InputError
from arena.games.luck import Deal, Luck
from arena.games.moves import Speech
from arena.games.openspiel.game import OpenSpielGame
from arena.games.openspiel.library import pyspiel
from arena.games.random_play import random_match
from arena.games.rules import Chance, Game, View

EXPLORATION = 2.0  # For payoffs from -1 to 1.
_MOST_PLAYOUTS = 1_000_000
_MEMORY_MB = 1000
_SAMPLED: set[tuple[Game[Any, Any], int]] = set()  # The seats for which it has been seen that states can be drawn.


class MonteCarloTreeSearch(Player):
    """Searches with random playouts, 1,000 for each move: mcts:1000. It never sees what is hidden from its seat.

    Each playout starts from a state that is drawn to fit the view, and a node is what its mover knows (Cowling, Powley
    and Whitehouse, 2012). Where one of OpenSpiel's games hides nothing, OpenSpiel's own search does the same faster.
    """

    name = "mcts"

    def __init__(self, playouts: str | int = 1000) -> None:
        if not str(playouts).isdecimal() or not 2 <= int(playouts) <= _MOST_PLAYOUTS:
            raise InputError(f"the number of playouts must be a whole number from 2 to {_MOST_PLAYOUTS:,}")
        self.playouts = int(playouts)

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        if game.withheld:
            raise InputError("it can't search a game whose rules are withheld; disclose them, or use another player")
        if (game, seat) not in _SAMPLED:
            steps = random_match(game, Deal(0))
            states = [state for state, turn, _ in steps if not isinstance(turn, Chance) and seat in turn]
            if states:
                game.view(states[-1], seat).sample(Luck(0))  # Raises InputError if the game can't draw a state.
            _SAMPLED.add((game, seat))
        return self

    def rehearsed(self) -> Self:
        return type(self)(min(self.playouts, 10))

    def play(self, view: View, luck: Luck) -> Any:
        game = view.game
        assert view.asked is not None
        moves = [""] if isinstance(view.asked, Speech) else view.asked.options or view.asked.candidates()
        if len(moves) == 1:
            return moves[0]
        if isinstance(game, OpenSpielGame) and game.is_open and game.takes_turns and _pays_at_the_end(game):
            seed = luck.bits() >> 33
            exploration = EXPLORATION * (game.bounds[1] - game.bounds[0]) / 2
            rollouts = pyspiel().RandomRolloutEvaluator(1, seed)
            bot = pyspiel().MCTSBot(game.inner, rollouts, exploration, self.playouts, _MEMORY_MB, True, seed, False)
            return bot.step(view.sample(luck).inner)
        nodes: dict[Any, _SearchNode] = {}
        for _ in range(self.playouts):
            _playout(game, view.sample(luck), nodes, luck)
        return nodes[view.seat, view.facts].most_visited


def _pays_at_the_end(game: OpenSpielGame) -> bool:
    return bool(game.inner.get_type().reward_model == pyspiel().GameType.RewardModel.TERMINAL)


class _SearchNode:
    """What the search knows of one information set: how often each move was tried, and what it earned in all."""

    def __init__(self, moves: Sequence[Any]) -> None:
        self.moves = moves
        self.visits = [0] * len(moves)
        self.totals = [0.0] * len(moves)

    def select(self) -> int:
        """The index of the move to try next, by UCB1."""
        if 0 in self.visits:
            return self.visits.index(0)
        bonus = EXPLORATION * math.sqrt(math.log(sum(self.visits)))
        bounds = [total / n + bonus / math.sqrt(n) for total, n in zip(self.totals, self.visits, strict=True)]
        return bounds.index(max(bounds))

    @property
    def most_visited(self) -> Any:
        return self.moves[max(range(len(self.moves)), key=lambda index: (self.visits[index], self.totals[index]))]


def _playout(game: Game[Any, Any], state: Any, nodes: dict[Any, _SearchNode], luck: Luck) -> None:
    """Play to the end, by the nodes up to the first new one and at random from there, and update those on the way."""
    path = []
    searching = True
    while turn := game.turn(state):
        if isinstance(turn, Chance):
            state = game.after(state, turn.draw(luck))
            continue
        moves = {}
        known_nodes = len(nodes)
        for seat, kind in turn.items():
            if not searching or isinstance(kind, Speech):
                moves[seat] = kind.random(luck)
                continue
            if (key := (seat, game.facts(state, seat))) not in nodes:
                nodes[key] = _SearchNode(luck.shuffled(kind.options or kind.candidates()))
            chosen = nodes[key].select()
            path.append((seat, nodes[key], chosen))
            moves[seat] = nodes[key].moves[chosen]
        state = game.after(state, moves)
        searching = searching and len(nodes) == known_nodes
    low, high = game.bounds
    payoffs = game.payoffs(state)
    for seat, node, chosen in path:
        node.visits[chosen] += 1
        node.totals[chosen] += 2 * (payoffs[seat] - low) / ((high - low) or 1) - 1
