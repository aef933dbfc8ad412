"""The pirates' puzzle (Stewart, 1999)."""

import functools
from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.games.moves import MoveKind
from arena.games.narration.laboratory import LaboratoryGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.parts import Division

OVERBOARD = -1  # The payoff of a pirate who goes overboard.


class Pirates(LaboratoryGame):
    """The senior pirate divides the coins, and goes overboard unless half agree."""

    id = "pirate_game"
    lines = {
        "plan": "{who} proposed: {what:by describe_plan}.",
        "vote": "Votes. {what:each No|Yes}.",
        "overboard": "The plan failed, and {who} went overboard.",
    }
    questions = {"plan": "How do you divide the coins?", "vote": "Do you vote for this plan?"}
    remembered = 256

    size: int = Field(10, alias="seats", ge=2, le=50)
    coins: int = Field(100, ge=1, le=10**6)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if 2 * self.coins < self.size:
            raise InputError(f"{self.coins} coins can't buy half of {self.size} votes; raise game.coins")
        return self

    @property
    def seats(self) -> int:
        return self.size

    @property
    def bounds(self) -> tuple[float, float]:
        return OVERBOARD, self.coins

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"plan": self._plans(0), "vote": self.choice("No", "Yes")}

    def _plans(self, senior: int) -> Division:
        return Division(self.coins, [*map(self.name, range(senior, self.size))])

    def name(self, place: int) -> str:
        return f"Pirate {place + 1}"

    def describe_plan(self, plan: Sequence[int]) -> str:
        senior = self.size - len(plan)
        return ", ".join(f"{self.name(place)} gets {coins}" for place, coins in enumerate(plan, senior))

    def script(self, moderator: Moderator) -> Script:
        """Vote until a plan passes, as it must once two are left. Returns each plan, with the others' votes by seat."""
        ballots = []
        for senior in moderator.everyone:
            moderator.round = senior + 1
            plan = yield moderator.ask("plan", senior, self._plans(senior))
            voters = dict.fromkeys(range(senior + 1, self.size), self.widest["vote"])
            votes = yield moderator.ask_all("vote", voters, about=plan)
            ballots.append((plan, votes))
            if 2 * (1 + sum(votes.values())) >= len(plan):
                moderator.payoffs[senior:] = plan
                break
            moderator.payoffs[senior] = OVERBOARD
            moderator.tell("overboard", senior)
        return ballots

    def rules(self, place: int, briefing: None) -> str:
        return (
            f"{self.company()} You are {self.name(place)}, and a lower number is more senior. The most senior pirate "
            f"proposes how to divide {self.coins} coins, and counts as voting for that plan. The others vote at once. "
            "With at least half of all the votes, the plan is carried out. If not, the proposer goes overboard, and "
            f"the next one proposes.{self.goal}"
        )

    @property
    def goal(self) -> str:
        goal = (
            " Every pirate wants first to stay on board, then to get as many coins as they can, and, where those are "
            "equal, to see others go overboard."
        )
        return goal if self.aim else ""

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"seats": 5, "coins": 10}]
