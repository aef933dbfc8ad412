"""Southey et al., "Bayes' bluff: opponent modelling in poker" (2005)."""

from collections.abc import Sequence

from arena.games.poker.limit import ANTE, LimitPoker

_RANKS, _SUITS = ("jack", "queen", "king"), ("spades", "hearts")


class LeducPoker(LimitPoker):
    """Six cards, two rounds of betting and a shared card."""

    id = "leduc_poker"
    deck = tuple(f"{rank} of {suit}" for rank in _RANKS for suit in _SUITS)
    stakes = (2, 4)
    cap = 2
    moves = {"Fold": "f", "Call": "kc", "Raise": "br"}
    aliases = {"Check": "Call", "Bet": "Raise"}

    def strength(self, card: int, shared: Sequence[int]) -> int:
        rank = card // len(_SUITS)
        return len(_RANKS) if rank == shared[0] // len(_SUITS) else rank

    def explained(self) -> str:
        return (
            f"The deck has six cards: {', '.join(_RANKS)}, from lowest to highest, each in {' and '.join(_SUITS)}. "
            f"Suits don't matter. Each player puts {ANTE} chip in the pot and gets one card, which the other can't "
            "see. There are two rounds of betting, and between them one shared card is dealt face up. In a round, "
            "a player may check or bet. After a bet the other player may fold, which gives up the pot; call, which "
            "matches the bet; or, once in a round, raise. A bet or a raise adds "
            f"{self.stakes[0]} chips in the first round and {self.stakes[1]} in the second. A round ends after a call "
            "or two checks. At the end, a card of the shared card's rank wins the pot; otherwise the higher card "
            "wins, and equal ranks split it."
        )
