"""The centipede game (Rosenthal, 1981), with the doubling piles of McKelvey and Palfrey (1992)."""

import functools
from collections.abc import Mapping
from typing import Self

from pydantic import Field, model_validator

from arena.common.errors import InputError
from arena.games.moves import MoveKind
from arena.games.narration.laboratory import DISPENSABLE, PHRASES, LaboratoryGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.rewording import Rewordable

TAKE, PASS = range(2)


class Centipede(Rewordable, LaboratoryGame):
    """Two piles double with each pass, until someone takes the larger."""

    id = "centipede"
    named = ("Take", "Pass")
    dispensable = (*DISPENSABLE, "yours_at_the_end", "theirs_at_the_end")
    phrases = PHRASES | {
        "piles": "There are two piles, of {large} and {small} points.",
        "first": "You take turns, and you move first.",
        "second": "You take turns, and you move second.",
        "rules": (
            "Whoever takes the large pile ends the game, and the other gets the small one. If they pass, both piles "
            "double."
        ),
        "yours_at_the_end": "After {rounds} passes the game ends, and you get the large pile.",
        "theirs_at_the_end": "After {rounds} passes the game ends, and the other player gets the large pile.",
    }
    lines = {"move": "{who} {what:took the large pile|passed}."}
    questions = {"move": "Turn {what[0]}. The piles are {what[1]} and {what[2]}. Do you take the large one, or pass?"}

    turns: int = Field(6, ge=1, le=20)
    large: int = Field(4, ge=1, le=10**6)
    small: int = Field(1, ge=0, le=10**6)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.large <= 2 * self.small:
            raise InputError("game.large must be more than twice game.small, or taking it would never pay")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return self.small, self.large * 2**self.turns

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"move": self.choice(*self.named)}

    def script(self, moderator: Moderator) -> Script:
        """Play until someone takes the large pile or the turns run out, and return the number of passes."""
        for passes in range(self.turns + 1):
            moderator.round = passes + 1
            mover = passes % 2
            piles = [self.large * 2**passes, self.small * 2**passes]
            about = (moderator.round, *piles)
            if passes == self.turns or (yield moderator.ask("move", mover, self.widest["move"], about=about)) == TAKE:
                break
        moderator.payoffs = [piles[mover], piles[1 - mover]]
        return passes

    def rules(self, place: int, briefing: None) -> str:
        piles, order = self.say("piles", large=self.large, small=self.small), self.say("second" if place else "first")
        end = self.say("yours_at_the_end" if self.turns % 2 == place else "theirs_at_the_end", rounds=self.turns)
        return self.phrasebook.paragraph(self.company(), piles, order, self.say("rules"), end) + self.goal
