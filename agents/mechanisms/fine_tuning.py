"""Subgame-perfect play of the fine-tuning game."""

from arena.agents.scripted.rule import Rule
from arena.games.bargaining.offers import ACCEPT, REJECT
from arena.games.luck import Luck
from arena.games.mechanisms.fine_tuning import ADOPT, STAY_OUT, FineTuning
from arena.games.narration.game import Seen
from arena.solvers.extensive.fine_tuning import Negotiation, adopts, best_lift


def _tidy(amount: float) -> float:
    """An amount without its rounding error: other seats are told every digit of 28.999999999999996."""
    return float(f"{amount:.14g}")


def fine_tuning_equilibrium(game: FineTuning) -> Rule:
    negotiation = Negotiation(game)

    def rule(facts: Seen, luck: Luck) -> float:
        assert facts.question is not None
        kind, _, about = facts.question
        if kind == "offer":
            return negotiation.offers[int(about) - 1]
        if kind == "answer":
            return ACCEPT if negotiation.accepts(facts.place, *about) else REJECT
        latest = {event.kind: event.what for event in facts.events}
        deal = negotiation.ventures[int(latest["offer"])]
        if kind == "build":
            return _tidy(deal.base)
        firm = game.firms[facts.place - 1]
        if kind == "adopt":
            return ADOPT if adopts(game, firm, deal.share, latest["build"]) else STAY_OUT
        return _tidy(best_lift(game, firm, deal.share))

    return rule
