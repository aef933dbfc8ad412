"""Train the learners of a repeated sealed auction."""

import weakref
from collections.abc import Sequence

from arena.agents.player import Player
from arena.agents.pricing.learning_firm import LearningFirm
from arena.agents.pricing.training import Trainer
from arena.common.arrays import Array
from arena.engine.matchup import Matchup
from arena.games.auctions.sealed import SealedAuction
from arena.games.luck import Luck
from arena.games.rules import Chance, View

_TRAINERS = weakref.WeakKeyDictionary[Matchup, Trainer]()  # Each keeps tables that all of its trials use.


class BidderTrainer(Trainer):
    """Scripts are asked in the auction itself, and not in the market that stands for it."""

    def __init__(self, auction: SealedAuction, players: Sequence[Player]) -> None:
        seat, lead = next((seat, player) for seat, player in enumerate(players) if isinstance(player, LearningFirm))
        super().__init__(lead.seated(auction, seat).market, players)
        self._auction = auction

    def view_after(self, past: Array, seat: int) -> View:
        quiet = self._auction.model_copy(update={"talk": False, "rounds": len(past) + 1})
        state, to_make = quiet.start(), past.tolist()
        while isinstance(turn := quiet.turn(state), Chance) or to_make:
            state = quiet.after(
                state, turn.draw(Luck(0)) if isinstance(turn, Chance) else dict(enumerate(to_make.pop(0)))
            )
        return quiet.view(state, seat)

    def scripted_action(self, player: Player, view: View, luck: Luck) -> float:
        return float(player.seated(self._auction, view.seat).checked(view, luck))


def trainer_of(matchup: Matchup) -> Trainer | None:
    """None if no learner takes part."""
    game, has_learners = matchup.game, any(isinstance(player, LearningFirm) for player in matchup.players)
    if matchup not in _TRAINERS and has_learners and isinstance(game, SealedAuction):
        _TRAINERS[matchup] = BidderTrainer(game, matchup.players)
    return _TRAINERS.get(matchup)
