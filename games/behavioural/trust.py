"""The investment game (Berg, Dickhaut and McCabe, 1995)."""

import functools
from collections.abc import Mapping

from pydantic import Field

from arena.games.moves import MoveKind, Number
from arena.games.narration.laboratory import DISPENSABLE, PHRASES, LaboratoryGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.rewording import Rewordable


class TrustGame(Rewordable, LaboratoryGame):
    """What one sends is tripled, and the other may send some back."""

    id = "trust"
    dispensable = DISPENSABLE
    phrases = PHRASES | {
        "rules": (
            "You each have {endowment} points. The sender may send any of theirs, which are multiplied by {multiplier} "
            "on the way. The receiver may then send back any of what arrived. Each keeps what they end with."
        ),
        "sender": "You are the sender.",
        "receiver": "You are the receiver.",
    }
    lines = {"send": "{who} sent {what} points.", "return": "{who} sent back {what} points."}
    questions = {"send": "How many points do you send?", "return": "{what} points arrived. How many do you send back?"}

    aim: bool = False
    endowment: int = Field(10, ge=1, le=10**6, description="What each starts with.")
    multiplier: int = Field(3, ge=1, le=100)

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, self.endowment * (self.multiplier + 1)

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {
            "send": Number(0, self.endowment, whole=True),
            "return": Number(0, self.endowment * self.multiplier, whole=True),
        }

    def script(self, moderator: Moderator) -> Script:
        sent = yield moderator.ask("send", 0, self.widest["send"])
        arrived = sent * self.multiplier
        returned = (yield moderator.ask("return", 1, Number(0, arrived, whole=True), about=arrived)) if sent else 0
        moderator.payoffs = [self.endowment - sent + returned, self.endowment + arrived - returned]
        return sent, returned

    def rules(self, place: int, briefing: None) -> str:
        rules = self.say("rules", endowment=self.endowment, multiplier=self.multiplier)
        return self.phrasebook.paragraph(self.company(), rules, self.say("receiver" if place else "sender")) + self.goal
