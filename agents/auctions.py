"""Bidders in equilibrium, and two that are not."""

from collections.abc import Callable
from typing import Any

from arena.agents.player import Player
from arena.agents.scripted.rule import Rule, RulePlayer
from arena.common.errors import InputError
from arena.games.auctions.aucarena import TOP_PRIORITY, AucArena
from arena.games.auctions.auction import Auction
from arena.games.auctions.bids import Raise
from arena.games.auctions.clock import ACT, HOLD, ClockAuction, EnglishAuction
from arena.games.auctions.sealed import SealedAuction
from arena.games.luck import Luck
from arena.games.narration.game import Seen
from arena.games.rules import Game, View
from arena.solvers.mechanisms.auctions import bayes_nash


def _bids(game: Auction) -> Callable[[float, float], float]:
    """From a signal, and where values come in steps a draw from 0 to 1, to a bid."""
    solved = bayes_nash(game)
    return lambda signal, within: min(game.most, round(float(solved.bid(solved.rank(signal, within))), 6))


def sealed_equilibrium(game: SealedAuction) -> Rule:
    if game.pays == "second" and game.values == "private":
        return lambda facts, luck: min(game.most, game.signal(facts))
    bid = _bids(game)
    return lambda facts, luck: bid(game.signal(facts), luck.random() if game.step else 0)


def clock_equilibrium(game: ClockAuction) -> Rule:
    rising = isinstance(game, EnglishAuction)
    learns = rising and game.values == "common" and game.size > 2
    if (learns and game.reserve) or (game.step and not rising):
        which = "common values, a reserve and over two bidders" if learns else "values in steps"
        raise InputError(f"no equilibrium of this clock is implemented for {which}")
    bid = _bids(game)

    def rule(facts: Seen, luck: Luck) -> Any:
        assert facts.question is not None
        kind, _, about = facts.question
        limit = _informed(game, facts) if learns else bid(game.signal(facts), 0.5)
        if kind == "enter":
            return HOLD if limit >= about else ACT
        if kind == "price":
            return min(max(about), max(min(about), limit))
        return ACT if (limit < about[1] if rising else limit >= about[1]) else HOLD

    return rule


def _informed(game: Auction, facts: Seen) -> float:
    """Each exit betrays a signal. A bidder stays up to the value, were all who are left to have its own."""
    known, left = 0.0, game.size
    start = max(at for at, event in enumerate(facts.events) if event.kind == "signal")
    for price in (what for kind, _, what in facts.events[start:] if kind == "left"):
        known, left = known + min(game.high, max(game.low, (price * game.size - known) / left)), left - 1
    return round((known + left * game.signal(facts)) / game.size, 6)


class Ring(Player):
    """In a repeated sealed auction, bids the reserve until anyone bids more, and from then on like nash."""

    name = "ring"

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        if not isinstance(game, SealedAuction):
            raise InputError("it plays sealed auctions only")
        if game.feedback != "bids":
            raise InputError("it must see the others' bids; leave out game.feedback")
        competitive = sealed_equilibrium(game)

        def rule(facts: Seen, luck: Luck) -> Any:
            if any(bid > game.reserve for kind, _, what in facts.events if kind == "bid" for _, bid in what):
                return competitive(facts, luck)
            return game.reserve * (game.signal(facts) >= game.reserve)

        return RulePlayer(rule)


class Straightforward(Player):
    """In aucarena, raises by the least up to its estimate, or up to a share of that: straightforward:0.9."""

    name = "straightforward"

    def __init__(self, share: str | float = 1.0) -> None:
        try:
            self.share = float(share)
        except ValueError:
            raise InputError(f"{share!r} is not a number") from None

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        if not isinstance(game, AucArena):
            raise InputError("it plays aucarena only")
        return self

    def play(self, view: View, luck: Luck) -> Any:
        if isinstance(view.asked, Raise):
            return view.asked.low * (view.asked.low <= self.share * view.facts.question.what[1])
        return [TOP_PRIORITY // 2] * len(getattr(view.asked, "parts", ()))
