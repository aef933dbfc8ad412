"""How much humans still make beside an AI, who takes it up, and who is squeezed."""

import functools
from typing import TypedDict

import numpy as np

from arena.agents.mechanisms.creator_contest import creator_contest_equilibrium
from arena.agents.player import Player
from arena.agents.scripted.rule import RulePlayer
from arena.common.arrays import Array
from arena.engine.match import Match
from arena.games.mechanisms.creator_contest import CreatorContest, Flags, Profile
from arena.games.narration.game import NarratedState
from arena.plugins.study import References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.mechanisms.creator_contest import Search, gains, pure_equilibrium

_SIDES = {"cheap": "the lowest cost, or one below the median", "dear": "the highest cost, or one above the median"}
_LISTED = 12  # The most creators in the table of a solution.


class CreatorSolution(TypedDict):
    cost: float
    uses_ai: bool
    outputs: list[float]  # By topic.
    profit: float
    profit_without_ai: float


def _row(seat: int, creator: CreatorSolution) -> list[str | float | list[float]]:
    now, before = creator["profit"], creator["profit_without_ai"]
    change = f"{now / before - 1:+.1%}" if before > 1e-9 else "from nothing" if now > 1e-9 else "none"
    output = "uses the AI" if creator["uses_ai"] else creator["outputs"]
    return [str(seat + 1), creator["cost"], output, now, before, change]


class CreatorContestStudy(Study[CreatorContest]):
    name = "creator_contest"
    games = CreatorContest

    @functools.cached_property
    def _search(self) -> Search:
        return pure_equilibrium(self.game)

    @functools.cached_property
    def _roles(self) -> list[str]:
        """Whether each seat is cheap, middling or dear. It is empty if all costs are equal."""
        costs = self.game.unit_costs
        cheap = (costs < np.median(costs)) | (costs == costs.min())
        dear = (costs > np.median(costs)) | (costs == costs.max())
        return [] if (cheap & dear).any() else [*map(str, np.select([cheap, dear], [*_SIDES], "middling"))]

    def measures(self) -> dict[str, Measure]:
        game = self.game
        low, high = (end / game.rounds for end in game.bounds)
        total = "What all creators make by hand in a round."
        share = "The AI's part of the competition in a topic, averaged over topics by their audiences."
        measures = {
            "human_output": Measure("Human output", total, low=0, high=game.most * game.size, by_seat=False),
            "ai_share": rate("AI's share", share, by_seat=False),
        }
        for side, who in _SIDES.items() if self._roles else ():
            meaning = f"The mean in a round, among creators with {who}."
            measures[f"{side}_profit"] = Measure(f"Profit of the {side}", meaning, low=low, high=high, by_seat=False)
        if game.ai == "tool":
            measures["adoption"] = rate("Adoption", "How often a creator uses the AI.")
        regret = "What a creator's best reply to the others' moves would have earned more in a round."
        output = "What a creator makes by hand in a round."
        return measures | {
            "output": Measure("Output", output, low=0, high=game.most, by_seat=True),
            "regret": Measure("Regret", regret, low=0, high=high - low, by_seat=True),
        }

    def _figures(self, profile: Profile) -> dict[str, float | Array | Flags]:
        """The measures of one round."""
        game, total = self.game, profile.outputs.sum(axis=0)
        copies, profits = game.copies(profile.adopted), game.profits(profile)
        shares = copies * game.generated(total) / game.competition(total, copies)
        roles = np.array(self._roles)
        return {
            "human_output": total.sum(),
            "ai_share": np.average(shares, weights=game.audience),
            **{f"{side}_profit": profits[roles == side].mean() for side in _SIDES if self._roles},
            **({"adoption": profile.adopted} if game.ai == "tool" else {}),
            "output": profile.outputs.sum(axis=1),
            "regret": gains(game, profile).round(9),
        }

    def references(self) -> References:
        if (profile := self._search.equilibrium) is None:
            return {}
        return {"equilibrium": {name: float(np.mean(values)) for name, values in self._figures(profile).items()}}

    def theory(self) -> str:
        game, profile = self.game, self._search.equilibrium
        if profile is None:
            return f"In one round, {self._search.failure}."
        figures = self._figures(profile)
        outcome = f"humans make {figures['human_output']:.6g} and the AI's share is {figures['ai_share']:.1%}."
        if game.ai == "rival":
            return f"In the only pure equilibrium of one round, {outcome}"
        users = game.unit_costs[profile.adopted]
        are_dearest = users.size and (game.unit_costs[~profile.adopted] <= users.min()).all()
        who = f"the dearest {users.size:,}" if are_dearest else f"{users.size:,}"
        return (
            f"In a pure equilibrium of one round, the AI is used by {who} of "
            f"{game.size:,} creators, {outcome} There may be others."
        )

    def solution(self) -> dict[str, object]:
        game, (profile, complete) = self.game, self._search
        if profile is None:
            return {"exists": False if complete else None}
        plain = type(game).model_validate(game.parameters() | {"ai": "rival", "ai_strength": 0})
        before = pure_equilibrium(plain).equilibrium
        assert before is not None
        costs, profits, plain_profits = game.unit_costs, game.profits(profile), plain.profits(before)
        creators = [
            CreatorSolution(
                cost=float(costs[seat]),
                uses_ai=bool(profile.adopted[seat]),
                outputs=profile.outputs[seat].tolist(),
                profit=float(profits[seat]),
                profit_without_ai=float(plain_profits[seat]),
            )
            for seat in range(game.size)
        ]
        order = np.argsort(costs, kind="stable").tolist()
        seats = [order[round(at)] for at in np.linspace(0, game.size - 1, min(game.size, _LISTED))]
        table = {
            "title": "Creators, cheapest first" + (f": {len(seats)} of {game.size:,}" if game.size > _LISTED else ""),
            "columns": ["Creator", "Cost", "Output", "Profit", "With no AI", "Change"],
            "rows": [_row(seat, creators[seat]) for seat in seats],
        }
        return {"exists": True, "creators": creators, "largest_gain": float(gains(game, profile).max()), "table": table}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        rounds = [*map(self._figures, end.outcome)]
        measures = {name: np.array([figures[name] for figures in rounds]).mean(axis=0).tolist() for name in rounds[0]}
        return {"measures": measures, "roles": self._roles} if self._roles else {"measures": measures}

    def equilibrium_player(self) -> Player:
        return RulePlayer(creator_contest_equilibrium(self.game))
