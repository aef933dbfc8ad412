"""A hand of poker on show: the cards and the pot."""

from collections.abc import Iterator, Sequence

from arena.games.poker.limit import ANTE, UNSEEN, VERBS, Hand, LimitPoker, PokerFacts, betting_after
from arena.plugins.scene import Scene
from arena.reporting.pictures import CardHand, CardsPart, LogLine, Picture
from arena.reporting.text import count

_SUITS = {"spades": "♠", "hearts": "♥"}


class PokerScene(Scene[LimitPoker]):
    games = LimitPoker
    has_true_names = False

    def __init__(self, game: LimitPoker) -> None:
        super().__init__(game)
        self._cards: Sequence[int] = (UNSEEN,) * 3
        self._bets: str | None = None
        self._latest = ["", ""]

    def for_seat(self, facts: PokerFacts) -> list[Picture]:
        return [self._picture(facts.cards, facts.bets)]

    def for_spectator(self, facts: Sequence[PokerFacts]) -> list[Picture]:
        """A card is public once both seats have seen it."""
        first, second = facts
        cards = [card if card == other else UNSEEN for card, other in zip(first.cards, second.cards, strict=True)]
        return [self._picture(cards, first.bets)]

    def for_everything(self, state: Hand) -> list[Picture]:
        return [self._picture([*state.cards, UNSEEN][:3], state.bets)]

    def _picture(self, cards: Sequence[int], bets: str) -> Picture:
        """`cards` are each seat's and then the shared one."""
        game = self.game
        lines = [LogLine(f"Each puts {count(ANTE, 'chip')} in the pot.")] if self._bets is None else [self._move(bets)]
        lines += [*self._turned_up(cards), *self._outcome(cards, bets)]
        caption = f"Betting round {(self._bets or '').count('/') + 1}" if len(game.stakes) > 1 else "Betting"
        self._cards, self._bets = cards, bets
        paid = betting_after(bets, game.stakes, game.cap).paid
        first, second = (
            CardHand(name, (self._face(cards[seat]),), f"{self._latest[seat]}{paid[seat]} in the pot", seat)
            for seat, name in enumerate(self.names)
        )
        shared = (self._face(cards[2]),) if len(game.stakes) > 1 else ()
        pot = CardHand(f"Pot: {count(sum(paid), 'chip')}", shared, "shared card" if shared else "●" * sum(paid))
        return Picture(caption, (CardsPart("The cards", (first, pot, second)),), tuple(lines))

    def _move(self, bets: str) -> LogLine:
        moves = bets.rstrip("/").rpartition("/")[2]
        seat, does = (len(moves) - 1) % 2, f"{VERBS[moves[-1]]}s"
        self._latest[seat] = f"{does}; "
        return LogLine(f"{self.names[seat]} {does}.", seat)

    def _turned_up(self, cards: Sequence[int]) -> Iterator[LogLine]:
        for at, card in enumerate(cards):
            if card != self._cards[at] and at < 2:
                yield LogLine(f"{self.names[at]} has the {self.game.deck[card]}.", at)
            elif card != self._cards[at]:
                yield LogLine(f"The shared card is the {self.game.deck[card]}.")

    def _outcome(self, cards: Sequence[int], bets: str) -> Iterator[LogLine]:
        """After a fold the cards don't count, and at a showdown both are seen."""
        if not betting_after(bets, self.game.stakes, self.game.cap).legal:
            won, _ = self.game.payoffs(Hand(tuple(cards), bets))
            text = f"{self.names[won < 0]} wins {count(int(abs(won)), 'chip')}." if won else "The pot is split."
            yield LogLine(text, is_decisive=True)

    def _face(self, card: int) -> str:
        if card == UNSEEN:
            return ""
        rank, _, suit = self.game.deck[card].partition(" of ")
        return rank[0].upper() + _SUITS.get(suit, "")
