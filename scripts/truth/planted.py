"""Players with known strategies that the arena can't look into, as it can't into a model's."""

from collections.abc import Callable, Mapping
from typing import Any

from arena.agents.llm.messages import Call
from arena.agents.player import Decision, NoMove, Player
from arena.games.luck import Luck
from arena.games.rules import View
from arena.solvers.extensive.equilibrium import highest_entropy
from arena.solvers.extensive.tree import tree_of

CUT_OFF = NoMove("cut_off")


def planted(name: str, rule: Callable[[View, Luck], Any]) -> Mapping[str, object]:
    """An entry of `players` that follows a rule. Where the rule gives CUT_OFF, the match is void."""
    return {"name": name, "player": _Planted(name, rule)}


def drawing(name: str, policy: Callable[[View], Mapping[Any, float]], is_recorded: bool) -> Mapping[str, object]:
    """An entry of `players` that draws from a policy. If `is_recorded`, its moves have their probabilities."""
    return {"name": name, "player": _Drawing(name, policy, is_recorded)}


def noisy_nash(noise: float) -> Callable[[View], Mapping[Any, float]]:
    """The policy of `nash` in a tree, with a share of random moves."""

    def policy(view: View) -> Mapping[Any, float]:
        tree = tree_of(view.game)
        situation = tree.situations[tree.index[view.seat, view.facts]]
        shares = (1 - noise) * highest_entropy(tree)[situation.sequences] + noise / len(situation.moves)
        return dict(zip(situation.moves, shares.tolist(), strict=True))

    return policy


class _Planted(Player):
    __slots__ = ("_policy", "_rule")  # The arena would pickle them at every question, to see if notes were taken.

    def __init__(self, salt: str, rule: Callable[[View, Luck], Any]) -> None:
        self._salt, self._rule = sum(salt.encode()), rule

    def seated(self, game: Any, seat: int) -> "_Planted":
        return self

    def play(self, view: View, luck: Luck) -> Any:
        return self._rule(view, luck)

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        # Two planted players don't share their draws, as two models don't, and neither is ever known to be certain.
        move = self._rule(view, Luck(luck.bits(), self._salt))
        if isinstance(move, NoMove):
            return move
        assert view.asked is not None
        return Decision(view.asked.named(move) if isinstance(move, str) else view.asked.check(move))


class _Drawing(_Planted):
    def __init__(self, salt: str, policy: Callable[[View], Mapping[Any, float]], is_recorded: bool) -> None:
        super().__init__(salt, lambda view, luck: luck.choice(*zip(*policy(view).items(), strict=True)))
        self._policy, self._is_recorded = policy, is_recorded

    async def decide(self, view: View, luck: Luck, call: Call) -> Decision | NoMove:
        decision = await super().decide(view, luck, call)
        assert isinstance(decision, Decision)
        return Decision(decision.move, probabilities=self._policy(view)) if self._is_recorded else decision
