"""Players that tell a mechanism the truth, or don't."""

import math
from typing import Any

from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.common.errors import InputError, unknown
from arena.games.luck import Luck
from arena.games.mechanisms.ad_auction import AdAuction
from arena.games.mechanisms.peer_prediction import PeerPrediction
from arena.games.mechanisms.semantic_auction import SemanticAuction
from arena.games.moves import MoveKind, Number, Speech
from arena.games.rules import Game, View


def nearest(asked: MoveKind | None, move: Any) -> Any:
    """A number that is out of reach, as a bid past the budget is, becomes the nearest that is legal."""
    if not isinstance(asked, Number):
        return move
    return min(asked.high, max(asked.low, round(move) if asked.whole else move))


class Truthful(Player):
    """In a sealed auction or another mechanism, reports its own value or what it saw."""

    name = "truthful"

    def seated(self, game: Game[Any, Any], seat: int) -> Any:
        if not hasattr(game, "truth"):
            raise InputError("that game asks for no private report")
        return self

    def play(self, view: View, luck: Luck) -> Any:
        talk = isinstance(view.asked, Speech) and getattr(view.game, "talk", False)
        return "" if talk else nearest(view.asked, self.report(view.game, view.facts))

    def report(self, game: Any, facts: Any) -> Any:
        return game.truth(facts)


class Misreport(Truthful):
    """Reports a multiple of the truth, as in misreport:0.5, or as the game names it: lazy, copied, degraded, blind."""

    name = "misreport"

    def __init__(self, how: str) -> None:
        self.how = how

    def report(self, game: Any, facts: Any) -> Any:
        named, truth = game.misreports(facts) if hasattr(game, "misreports") else {}, game.truth(facts)
        if self.how in named:
            return named[self.how]
        try:
            factor = float(self.how)
        except ValueError:
            factor = math.nan
        if not (isinstance(truth, float) and 0 <= factor < math.inf):
            raise unknown(
                "misreport", self.how, [*named, "a factor such as 0.5"] if isinstance(truth, float) else named
            )
        return factor * truth


def truth_teller(game: AdAuction | PeerPrediction | SemanticAuction, is_equilibrium: bool) -> Player:
    """The equilibrium player of a mechanism in which the truth is an equilibrium."""
    if not is_equilibrium:
        raise InputError("with these settings the truth need not be an equilibrium; truthful plays it")
    return RulePlayer(lambda facts, luck: game.truth(facts))
