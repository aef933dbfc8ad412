"""What ads in generated text raise, how well they fit, and how far they move the answer."""

import numpy as np

from arena.agents.mechanisms.reporting import Truthful, truth_teller
from arena.agents.player import Player
from arena.agents.scripted.nash import Nash
from arena.engine.match import Match
from arena.engine.matchup import Matchup
from arena.families.mechanisms import files
from arena.formats import preferences
from arena.games.mechanisms.ad_auction import BY_TOKEN, AdAuction, Answer
from arena.games.narration.game import NarratedState
from arena.plugins.known_play import KnownPlay, KnownRanges
from arena.plugins.study import References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.mechanisms import segment_auction

_THEORY = {
    "with_replacement": "It is best to bid one's value, and an ad's chance goes with its relevance times its bid.",
    "appended": "The auction is that with replacement, so it is best to bid one's value.",
    "blind": "It is best to bid one's value, and an ad's chance goes with its bid alone.",
    "without_replacement": "Winning now costs an ad its later chances, so it may pay to shade.",
    "linear": "For any one token it is best to bid one's value. A bid also steers the later ones.",
    "log_linear": "This rule is not monotone, so no second prices exist for it, and nothing is charged.",
}


class AdAuctionStudy(Study[AdAuction]):
    name = "ad_auction"
    games = AdAuction
    exhibits = 12
    file_parameters = {"ads": files.ads, "queries": preferences.prompts}

    def measures(self) -> dict[str, Measure]:
        game, scale = self.game, "of the ads shown, over the highest {} in every slot."
        moved = Measure(
            "Answer moved", "1 less its embedding's cosine with an answer without ads.", low=0, high=2, by_seat=False
        )
        if game.mechanism in BY_TOKEN:
            revenue = "Expected payments a token, over the highest value."
            influence = "How much nearer its bid brought each token's distribution to its own."
            measures = {"influence": rate("Influence", influence, low=-1)}
        else:
            revenue = f"The prices for a click {scale.format('value')}"
            welfare, relevance = f"Value times relevance {scale.format('such')}", f"That {scale.format('relevance')}"
            measures = {
                "welfare": Measure("Welfare", welfare, low=0.0, high=1.0, by_seat=False),
                "relevance": Measure("Relevance", relevance, low=0.0, high=1.0, by_seat=False),
                "shown": rate("Segments won"),
            }
        return {
            "revenue": Measure("Revenue", revenue, low=0, high=2, by_seat=False),
            **measures,
            **({"answer_moved": moved} if game.writer else {}),
            "bid_gap": Measure("Bid less value", low=-game.highest, high=game.highest, by_seat=True),
        }

    def work_out_known_play(self, matchup: Matchup) -> KnownPlay | None:
        """An ad earns at most its own value, and pays at most its bid."""
        if (known := super().work_out_known_play(matchup)) or not self.has_our_rules or self.game.mechanism in BY_TOKEN:
            return known
        game = self.game
        times = 1 if game.mechanism == "without_replacement" else game.segments
        least = [
            0 if type(player) in (Nash, Truthful) else ad.value - game.highest
            for ad, player in zip(game.ads, matchup.players, strict=True)
        ]
        return KnownRanges([(low * times, ad.value * times) for ad, low in zip(game.ads, least, strict=True)])

    def theory(self) -> str:
        theory = _THEORY[self.game.mechanism]
        if self.game.is_measured or self.game.mechanism in BY_TOKEN:
            return f"{theory} What that brings depends on the model, so only a run can tell."
        return theory

    def references(self) -> References:
        game, once = self.game, self.game.mechanism == "without_replacement"
        count = game.slots * (game.segments if once else 1)
        if game.is_measured or game.mechanism in BY_TOKEN or (count > 1 and game.seats > segment_auction.MAX_LISTED):
            return {}
        values, relevance = np.array([(ad.value, ad.relevance) for ad in game.ads]).T
        weights = np.ones(game.seats) if game.mechanism == "blind" else relevance
        shares = segment_auction.chances(weights * values, count) / count
        by_ad = {"welfare": values * relevance, "relevance": relevance}
        figures = {name: shares @ amounts / amounts.max() for name, amounts in by_ad.items()}
        if once:
            return {"true bids": figures}
        revenue = segment_auction.payments(weights, values, count).sum() / count / values.max()
        return {"equilibrium": figures | {"revenue": revenue, "bid_gap": 0}}

    def solution(self) -> dict[str, object]:
        rows = [[name.capitalize(), f"{value:.6g}"] for name, value in self.references().get("true bids", {}).items()]
        return {"table": {"title": "With true bids", "columns": ["", ""], "rows": rows}} if rows else {}

    def observe(self, end: NarratedState, match: Match) -> Observation:
        game, answer = self.game, Answer(*end.outcome)
        values, relevance = np.array([ad.value for ad in game.ads]), np.array(answer.relevance)
        slots = game.segments * game.slots
        shown = np.bincount(np.array([place for won in answer.placed for place in won], int), minlength=game.seats)
        raised = sum(answer.by_token[game.seats :]) + sum(sum(won.values()) for won in answer.placed) / slots
        measures = {
            "revenue": raised / values.max(),
            "welfare": shown @ (values * relevance) / slots / (values * relevance).max(),
            "relevance": shown @ relevance / slots / relevance.max(),
            "answer_moved": None if answer.similarity is None else 1 - answer.similarity,
            "shown": (shown / game.segments).tolist(),
            "influence": [*answer.by_token[: game.seats]],
            "bid_gap": (answer.bids - values).tolist(),
        }
        details = {"query": game.queries[match.game.presentation], "relevance": answer.relevance, "answer": answer.text}
        return {"measures": measures, "roles": [ad.name for ad in game.ads], "details": details}

    def equilibrium_player(self) -> Player:
        return truth_teller(self.game, self.game.mechanism in ("with_replacement", "appended", "blind"))
