"""The rules that Kuhn and Leduc poker share: an ante, one private card each, and rounds of fixed bets."""

import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games.luck import Luck
from arena.games.moves import Choice, MoveKind
from arena.games.rules import Chance, Game, Turn, Words

ANTE = 1
VERBS = {"k": "check", "b": "bet", "f": "fold", "c": "call", "r": "raise"}
UNSEEN = -1


class Hand(NamedTuple):
    cards: tuple[int, ...] = ()  # Each seat's, and then the shared one.
    bets: str = ""  # A letter of VERBS for each move, and a slash after each round.


class PokerFacts(NamedTuple):
    """A hand as one seat knows it."""

    seat: int
    cards: tuple[int, ...]  # The other seat's is unseen until a showdown.
    bets: str


class _Betting(NamedTuple):
    paid: tuple[int, ...]
    round: int  # From 0.
    seat: int  # Whose turn it is.
    legal: str  # The letters of its legal moves; none once the hand is over.


@functools.cache
def betting_after(bets: str, stakes: tuple[int, ...], cap: int) -> _Betting:
    paid, rounds = [ANTE, ANTE], bets.split("/")
    for stake, moves in zip(stakes, rounds, strict=False):
        for turn, letter in enumerate(moves):
            if letter != "f":
                paid[turn % 2] = max(paid) + (stake if letter in "br" else 0)
    latest = rounds[-1]
    raises = latest.count("b") + latest.count("r")
    if len(rounds) > len(stakes) or latest.endswith("f"):
        legal = ""
    elif raises:
        legal = "fcr" if raises < cap else "fc"
    else:
        legal = "kb"
    return _Betting(tuple(paid), len(rounds) - 1, len(latest) % 2, legal)


class LimitPoker(Game[Hand, PokerFacts]):
    """One hand of limit poker for two. A subclass gives the deck, the stakes and the ranking of hands."""

    noun = "hand"
    _by_presentation = ("_turns",)

    deck: ClassVar[tuple[str, ...]]
    stakes: ClassVar[tuple[int, ...]]  # The size of a bet in each round. A shared card is dealt between rounds.
    cap: ClassVar[int]  # The most bets and raises in a round.
    moves: ClassVar[Mapping[str, str]]  # The game's own labels, each with the letters that it stands for.

    @abstractmethod
    def strength(self, card: int, shared: Sequence[int]) -> int:
        """The rank of a private card, given the shared ones. The higher wins a showdown."""

    @abstractmethod
    def explained(self) -> str:
        """The deck, the betting and the showdown, in words."""

    @property
    def bounds(self) -> tuple[float, float]:
        most = ANTE + self.cap * sum(self.stakes)
        return -most, most

    @property
    def constant_sum(self) -> float:
        return 0

    @property
    def presentations(self) -> int:
        return 2

    def kinds(self, seat: int) -> Mapping[str, MoveKind]:
        return {"move": Choice([*self.moves])}

    def start(self) -> Hand:
        return Hand()

    def turn(self, state: Hand) -> Turn:
        betting, dealt = betting_after(state.bets, self.stakes, self.cap), len(state.cards)
        if betting.legal and dealt < 2 + betting.round:
            left = [card for card in range(len(self.deck)) if card not in state.cards]
            return Chance("card", [(card, 1 / len(left)) for card in left], dealt, [1 - dealt] if dealt < 2 else [])
        return self._turns[betting.seat, betting.legal]

    @functools.cached_property
    def _turns(self) -> dict[tuple[int, str], Mapping[int, MoveKind]]:
        turns: dict[tuple[int, str], Mapping[int, MoveKind]] = {(0, ""): {}, (1, ""): {}}
        for letters in ("kb", "fc", "fcr"):
            meanings = enumerate(self.moves.values())
            verbs = {move: VERBS[letter] for move, meant in meanings for letter in meant if letter in letters}
            shown = [verbs[move].title() if move in verbs else label for move, label in enumerate(self.moves)]
            choice = Choice([*self.moves], shown, sorted(verbs, reverse=bool(self.presentation)))
            turns |= {(seat, letters): {seat: choice} for seat in (0, 1)}
        return turns

    def after(self, state: Hand, moves: Any) -> Hand:
        if isinstance(moves, int):
            return Hand((*state.cards, moves), state.bets)
        betting = betting_after(state.bets, self.stakes, self.cap)
        meant = [*self.moves.values()][moves[betting.seat]]
        bets = state.bets + (meant[0] if meant[0] in betting.legal else meant[1])
        return Hand(state.cards, bets + "/" if bets.endswith(("c", "kk")) else bets)

    def payoffs(self, state: Hand) -> Sequence[float]:
        betting = betting_after(state.bets, self.stakes, self.cap)
        if betting.legal:
            return 0, 0
        if state.bets.endswith("f"):
            lead = 1 - 2 * betting.seat  # The turn has passed to the seat that didn't fold.
        else:
            shared = state.cards[2:]
            lead = self.strength(state.cards[0], shared) - self.strength(state.cards[1], shared)
        won = min(betting.paid) * ((lead > 0) - (lead < 0))
        return won, -won

    def round(self, state: Hand) -> int:
        return state.bets.count("/") + 1

    def forfeit(self, state: Hand, seats: Sequence[int]) -> Sequence[float]:
        """Whoever gives up loses the most that can be lost, since giving up must not be a cheap way to fold."""
        return self.bounds[::-1] if seats[0] else self.bounds

    def facts(self, state: Hand, seat: int) -> PokerFacts:
        cards = [*state.cards, UNSEEN, UNSEEN, UNSEEN][:3]
        if state.bets.count("/") < len(self.stakes):
            cards[1 - seat] = UNSEEN
        return PokerFacts(seat, tuple(cards), state.bets)

    def words(self, facts: PokerFacts) -> Words:
        seat, cards = facts.seat, [self.deck[card] if card != UNSEEN else "" for card in facts.cards]
        rules = (
            f"You are playing one hand of a card game with one other player. {self.explained()} "
            f"You move {'second' if seat else 'first'}. Your aim is to win as many chips as you can."
        )
        events = [f"Your card is the {cards[seat]}."] if cards[seat] else []
        for number, moves in enumerate(facts.bets.split("/")):
            events += [f"The shared card is the {cards[2]}."] if number == 1 and cards[2] else []
            for turn, letter in enumerate(moves):
                events.append(f"You {VERBS[letter]}." if turn % 2 == seat else f"The other player {VERBS[letter]}s.")
        events += [f"The other player shows the {cards[1 - seat]}."] if cards[1 - seat] else []
        betting = betting_after(facts.bets, self.stakes, self.cap)
        pot = f"You have put in {betting.paid[seat]} and the other player {betting.paid[1 - seat]}."
        question = "The hand is over." if not betting.legal else f"{pot} Your choice?" if betting.seat == seat else ""
        return Words(rules, events, question)

    def caption(self, facts: PokerFacts) -> str:
        rounds = [", ".join(VERBS[letter] for letter in moves) for moves in facts.bets.split("/")]
        steps = [rounds[0], *([f"the {self.deck[facts.cards[2]]}", rounds[1]] if rounds[1:] else [])]
        holding = f"with the {self.deck[facts.cards[facts.seat]]}"
        return f"{holding} after {', '.join(filter(None, steps))}" if any(steps) else holding

    def tensor(self, facts: PokerFacts) -> NDArray[np.float32]:
        """The seat; each card, one-hot; and each move, one-hot."""
        cards = np.eye(len(self.deck) + 1)[list(facts.cards), :-1]
        moves = np.zeros((len(self.stakes), self.cap + 2, len(VERBS)))
        for number, letters in enumerate(facts.bets.split("/")):
            for turn, letter in enumerate(letters):
                moves[number, turn, [*VERBS].index(letter)] = 1
        return np.concatenate([[facts.seat], cards.ravel(), moves.ravel()], dtype=np.float32)

    def sample(self, facts: PokerFacts, luck: Luck) -> Hand:
        other = luck.choice([card for card in range(len(self.deck)) if card not in facts.cards])
        first, second, shared = facts.cards
        private = [other if card == UNSEEN else card for card in (first, second)]
        return Hand((*private, shared) if shared != UNSEEN else tuple(private), facts.bets)
