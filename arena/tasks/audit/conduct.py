"""Choose the kind of audit for each player and game of a plan, and carry the audits out."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable, Sequence

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED
from arena.agents.scripted.exploit import Response
from arena.calls.sources import CallSource
from arena.common.errors import InputError, TooLargeError
from arena.config.settings import Execution
from arena.engine.matchup import Matchup
from arena.families.auctions.study import AuctionStudy
from arena.plugins.registry import study_of
from arena.runner.plan import Plan
from arena.tasks.audit.bids import BidAudit
from arena.tasks.audit.case import AuditCase
from arena.tasks.audit.findings import AuditFindings, is_equilibrium
from arena.tasks.audit.lower_bound import LowerBoundAudit
from arena.tasks.audit.positions import PositionAudit
from arena.tasks.audit.whole_tree import TreeAudit

BestResponses = dict[str, dict[str, Response]]  # By player, and then by the game's fingerprint.


def cases(plan: Plan) -> list[AuditCase]:
    """The audits of a plan. What can't be audited is refused here, before any call."""
    by_key: dict[Hashable, AuditCase] = {}
    for matchup in plan.matchups.values():
        _require_exact_scores(matchup)
        case = _choose_audit(matchup, plan.execution)
        first = by_key.setdefault(case.key(), case)
        if first is not case:
            first.matchups.append(matchup)
    for case in by_key.values():
        case.meet(by_key)
    return list(by_key.values())


def _require_exact_scores(matchup: Matchup) -> None:
    name, player = matchup.lineup.players[0], matchup.players[0]
    if isinstance(player, ModelPlayer) and player.model.startswith(EMBEDDED) and player.settings.dtype != "float32":
        raise InputError(
            f"an audit scores {name} in float32, since llm.dtype={player.settings.dtype} is not exact; drop llm.dtype"
        )


def _choose_audit(matchup: Matchup, execution: Execution) -> AuditCase:
    if isinstance(study := study_of(matchup.game), AuctionStudy):
        return BidAudit(matchup, study)
    if PositionAudit.applies_to(matchup):
        return PositionAudit(matchup)
    try:
        return TreeAudit(matchup, execution)
    except TooLargeError as error:
        return LowerBoundAudit(matchup, str(error))


async def conduct(
    plan: Plan, audited: Sequence[AuditCase], call_source: CallSource
) -> tuple[list[AuditFindings], BestResponses]:
    """Carry out some of a plan's audits, and return the findings of each, and the best responses."""
    for case in audited:
        await case.ask(call_source)
    while any([await case.refine() for case in audited]):  # Side by side, so that players share a budget.
        await asyncio.sleep(0)
    labels = {lineup.key: condition.label for condition in plan.conditions for lineup in condition.lineups}
    responses: BestResponses = defaultdict(dict)
    for case in audited:
        case.add_responses(responses[case.matchups[0].lineup.players[0]])
    findings = [case.findings(labels) for case in audited]
    for case, audit in zip(audited, findings, strict=True):
        case.compare()
        audit["equilibrium"] = is_equilibrium(audit)
    return findings, {player: by_game for player, by_game in responses.items() if by_game}
