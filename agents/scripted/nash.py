"""The equilibrium player."""

from collections.abc import Sequence

from arena.agents.scripted.strategy import Strategy
from arena.games.errors import InputError
from arena.games.matrix.repeated import RepeatedGame
from arena.solvers import nash


class Nash(Strategy):
    """Plays the stage game's equilibrium of highest entropy. nash:K plays the Kth that solve lists, from 1."""

    name = "nash"

    def __init__(self, which: str = "") -> None:
        self.which = which

    def fit(self, game: RepeatedGame) -> None:
        if not self.which:
            self._mix: Sequence[float] = nash.highest_entropy(game.stage)[self.seat].tolist()
            return
        listed = {str(at): each for at, each in enumerate(nash.solve(game.stage).equilibria, start=1)}
        if self.which not in listed:
            raise InputError(f"the game's equilibria are numbered from 1 to {len(listed)}; arena solve lists them")
        self._mix = [float(share) for share in listed[self.which][self.seat]]

    def choose(self, memory: None) -> Sequence[float]:
        return self._mix
