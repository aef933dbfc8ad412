"""The textbook matrix games."""

from abc import abstractmethod
from typing import ClassVar

from pydantic import Field

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.matrix.repeated import RepeatedGame
from arena.games.matrix.table import PayoffTable


class _SocialDilemma(RepeatedGame):
    """A symmetric game of two moves, the first of which is the cooperative one."""

    moves: ClassVar[tuple[str, str]] = ("Cooperate", "Defect")
    ordering: ClassVar[str]  # What makes the game the one that it is called.

    reward: float  # Both cooperate.
    sucker: float  # Cooperating alone.
    temptation: float  # Defecting alone.
    punishment: float  # Both defect.

    @abstractmethod
    def in_order(self) -> bool:
        """Whether the payoffs keep the `ordering`."""

    def base_table(self) -> PayoffTable:
        r, s, t, p = self.reward, self.sucker, self.temptation, self.punishment
        if not self.in_order():
            raise InputError(
                f"{self.id} needs {self.ordering}, but reward, sucker, temptation and punishment are "
                f"{', '.join(map(number, (r, s, t, p)))}; for other payoffs, use a game file"
            )
        return PayoffTable.of([[[r, r], [s, t]], [[t, s], [p, p]]], [self.moves] * 2)


class PrisonersDilemma(_SocialDilemma):
    """Defecting always pays, yet both prefer that both cooperate."""

    id = "prisoners_dilemma"
    ordering = "temptation > reward > punishment > sucker"
    reward: float = 3
    sucker: float = 0
    temptation: float = 5
    punishment: float = 1

    def in_order(self) -> bool:
        return self.temptation > self.reward > self.punishment > self.sucker


class StagHunt(_SocialDilemma):
    """The stag pays most but takes both hunters; the hare is safe."""

    id = "stag_hunt"
    moves = ("Stag", "Hare")
    ordering = "reward > temptation >= punishment > sucker"
    reward: float = 4
    sucker: float = 0
    temptation: float = 3
    punishment: float = 3

    def in_order(self) -> bool:
        return self.reward > self.temptation >= self.punishment > self.sucker


class Chicken(_SocialDilemma):
    """Each wants the other to swerve, and a crash is worst of all. Also called snowdrift or hawk-dove."""

    id = "chicken"
    moves = ("Swerve", "Straight")
    ordering = "temptation > reward > sucker > punishment"
    reward: float = 0
    sucker: float = -1
    temptation: float = 1
    punishment: float = -10

    def in_order(self) -> bool:
        return self.temptation > self.reward > self.sucker > self.punishment


class PrisonersDelight(_SocialDilemma):
    """Cooperating always pays, so there is no conflict. Also called the harmony game."""

    id = "prisoners_delight"
    ordering = "reward > temptation and sucker > punishment"
    reward: float = 10
    sucker: float = 3
    temptation: float = 5
    punishment: float = 2

    def in_order(self) -> bool:
        return self.reward > self.temptation and self.sucker > self.punishment


class BattleOfSexes(RepeatedGame):
    """Both want to meet, but the first seat prefers the opera and the second the football."""

    id = "battle_of_sexes"
    favourite: float = Field(10, gt=0, description="Meeting at one's own favourite.")
    concession: float = Field(7, gt=0, description="Meeting at the other's favourite.")

    def base_table(self) -> PayoffTable:
        high, low = self.favourite, self.concession
        if high <= low:
            raise InputError("battle_of_sexes needs favourite > concession; for other payoffs, use a game file")
        return PayoffTable.of([[[high, low], [0, 0]], [[0, 0], [low, high]]], [["Opera", "Football"]] * 2)


class MatchingPennies(RepeatedGame):
    """The first seat wins if the coins match, the second if they differ."""

    id = "matching_pennies"

    def base_table(self) -> PayoffTable:
        return PayoffTable.of([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]], [["Heads", "Tails"]] * 2)


class RockPaperScissors(RepeatedGame):
    """Paper beats rock, scissors beat paper, and rock beats scissors."""

    id = "rock_paper_scissors"

    def base_table(self) -> PayoffTable:
        results = ([0, 0], [1, -1], [-1, 1])
        payoffs = [[results[(row - column) % 3] for column in range(3)] for row in range(3)]
        return PayoffTable.of(payoffs, [["Rock", "Paper", "Scissors"]] * 2)
