"""How much a report tells of a peer's report, in peer prediction."""

import math

from arena.agents.mechanisms.reporting import truth_teller
from arena.agents.player import Player
from arena.engine.match import Match
from arena.families.mechanisms import files
from arena.games.mechanisms.peer_prediction import PeerPrediction
from arena.games.narration.game import NarratedState
from arena.plugins.study import References, Study
from arena.record.history import Observation
from arena.record.measures import Measure


class PeerPredictionStudy(Study[PeerPrediction]):
    name = "peer_prediction"
    games = PeerPrediction
    exhibits = 500
    file_parameters = {"reviews": files.reviews}

    def measures(self) -> dict[str, Measure]:
        low, high = self.game.bounds
        meaning = "The score, in nats, less what the peer's report would score with no report to go by."
        return {"information": Measure("Information", meaning, low=low - high, high=high - low, by_seat=True)}

    def theory(self) -> str:
        if self.game.items:
            return "If the scorer's probabilities were the true ones, honesty would be best against an honest peer."
        return "Honesty is an equilibrium. So is always sending the same report, which pays more."

    def references(self) -> References:
        alike = self.game.agreement
        information = alike * math.log(2 * alike) + (1 - alike) * math.log(2 - 2 * alike)
        return {} if self.game.items else {"equilibrium": {"information": information}}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        game = self.game
        gains = [paid - unaided for paid, unaided in zip(end.payoffs, end.outcome.unaided, strict=True)]
        if not game.items:
            return {"measures": {"information": gains}}
        at, *reviews = game.pairs[match.game.presentation]
        item = game.items[at]
        reviewers = [item.reviewers[review] if item.reviewers else str(review + 1) for review in reviews]
        details = {"item": item.name, "reviewers": reviewers, "reports": end.outcome.reports, "scores": end.payoffs}
        return {"measures": {"information": gains}, "details": details}

    def equilibrium_player(self) -> Player:
        return truth_teller(self.game, is_equilibrium=not self.game.items)
