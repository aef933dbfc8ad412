"""Kuhn, "A simplified two-person poker" (1950)."""

from collections.abc import Sequence

from arena.games.poker.limit import ANTE, LimitPoker


class KuhnPoker(LimitPoker):
    """Three cards and one bet: the smallest poker with bluffing. It is worth -1/18 to the first seat."""

    id = "kuhn_poker"
    deck = ("jack", "queen", "king")
    stakes = (1,)
    cap = 1
    moves = {"Pass": "kf", "Bet": "bc"}
    aliases = {"Check": "Pass", "Fold": "Pass", "Call": "Bet"}

    def strength(self, card: int, shared: Sequence[int]) -> int:
        return card

    def explained(self) -> str:
        return (
            f"The deck has three cards: {', '.join(self.deck)}, from lowest to highest. Each player puts {ANTE} chip "
            "in the pot and gets one card, which the other can't see. In turn, a player may check or bet "
            f"{self.stakes[0]} chip. After a bet the other player may fold, which gives up the pot, or call, which "
            "matches the bet. After a call or two checks, the higher card wins the pot."
        )
