"""Strategies for repeated matrix games, written once for both plain and compiled play."""

import copy
import itertools
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

from arena.agents.cooperation import script_under
from arena.agents.player import Automaton, Player
from arena.common.errors import InputError
from arena.games.cooperation.institution import Institution
from arena.games.luck import Luck
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import Profile
from arena.games.moves import Speech
from arena.games.rules import Game, View

_MAX_STATES = 1024
_MAX_STEPS = 100_000  # States times cells.


class FiniteStateStrategy(Player):
    """A strategy whose memory gives its move and is updated by each round. Where there is talk, it stays silent."""

    memory: Any = None
    seat: int
    _rounds_seen = 0

    def fit(self, game: RepeatedGame) -> None:
        """Prepare for a game, or raise InputError."""

    def choose(self, memory: Any) -> int | Sequence[float]:
        """A move, or a probability for each move."""
        raise NotImplementedError

    def observe(self, memory: Any, profile: Profile) -> Hashable:
        """The memory after a round in which these moves were carried out."""
        return None

    def seated(self, game: Game[Any, Any], seat: int) -> Self:
        if isinstance(game, Institution):
            return script_under(game, self.name)  # type: ignore[return-value]
        if not isinstance(game, RepeatedGame):
            raise InputError("it plays matrix games only; random plays any game")
        seated = copy.copy(self)
        seated.seat, seated._rounds_seen = seat, 0
        seated.fit(game)
        return seated

    def play(self, view: View, luck: Luck) -> Any:
        if isinstance(view.asked, Speech):
            return ""
        shares = self.policy(view)
        return luck.choice([*shares], [*shares.values()])

    def policy(self, view: View) -> Mapping[Any, float]:
        for profile in view.facts.played[self._rounds_seen :]:
            self.memory = self.observe(self.memory, profile)
        self._rounds_seen = len(view.facts.played)
        move = self.choose(self.memory)
        return {move: 1.0} if isinstance(move, int) else dict(enumerate(move))

    def automaton(self, game: Game[Any, Any], seat: int) -> Automaton | None:
        seated = self.seated(game, seat)
        assert isinstance(game, RepeatedGame)
        moves, profiles = range(game.table.shape[seat]), [*itertools.product(*map(range, game.table.shape))]
        states = {seated.memory: 0}
        waiting, probabilities, successors = [(seated.memory, 1)], [], []
        for memory, first_round in waiting:  # The list grows as new memories are reached.
            move = seated.choose(memory)
            probabilities.append([float(mine == move) for mine in moves] if isinstance(move, int) else move)
            # What would be remembered after the last round doesn't matter.
            is_last = first_round == game.longest
            reached = [memory if is_last else seated.observe(memory, profile) for profile in profiles]
            for after in reached:
                if after not in states:
                    states[after] = len(states)
                    waiting.append((after, first_round + 1))
            if len(states) > _MAX_STATES or len(states) * len(profiles) > _MAX_STEPS:
                return None
            successors.append([states[after] for after in reached])
        return Automaton(probabilities, successors)
