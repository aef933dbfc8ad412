"""What a condition's anchors earn, worked out once, so that its scale depends on neither its seed nor its size."""

import asyncio
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from arena.common.arrays import Array
from arena.engine.matchup import Matchup
from arena.games.luck import address
from arena.record.design import AnchorPayoffs, Condition, ConditionIdentity, Lineup, identity_key
from arena.record.store import Record
from arena.runner.free_deals import free_deals
from arena.runner.plan import Plan
from arena.runner.play import play_scripted

_SEED = 2**61 - 1  # No usual seed, so that the anchors' deals are not the run's.
_MOST_DEALS = 360
_CLEAR = 3  # By how many standard errors the second anchor must lead.
_COMPUTED: dict[str, AnchorPayoffs | None] = {}  # By key, for this process.


async def store_anchors(plan: Plan, record: Record, say: Callable[[str], None]) -> None:
    """Give each stored condition that has anchors the facts `anchor_payoffs` and `identity`, for its leaderboard."""
    if not any("anchors" in condition.game for condition in plan.conditions):
        return
    stored: dict[str, AnchorPayoffs | None] = record.note("anchors", {})
    conditions, has_said = [], False
    for condition in plan.conditions:
        facts = dict(condition.game)
        if "anchors" in facts:
            facts["identity"] = identity = plan.identity[identity_key(condition.label)]
            if fields := _fields(condition):
                key = _key(fields, identity, plan.execution.free_moves)
                if key not in stored and key not in _COMPUTED:
                    if not has_said:
                        say("Working out what the anchors earn, which takes no calls")
                    _COMPUTED[key], has_said = await _payoffs(plan, condition, fields), True
                facts["anchor_payoffs"] = stored.setdefault(key, _COMPUTED.get(key))
        conditions.append(replace(condition, game=facts))
    record.set_design(conditions, anchors=stored)


def _fields(condition: Condition) -> dict[str, list[Lineup]] | None:
    """The lineups that count for each anchor. None if they meet those who are ranked, and so depend on them."""
    ranked = set(condition.players) - set(condition.game.get("opponents", ()))
    fields = {
        name: [lineup for lineup in condition.lineups if name in lineup.players and condition.counts_for(name, lineup)]
        for name in condition.game["anchors"]
    }
    met = {player for name in fields for lineup in fields[name] for player in lineup.players if player != name}
    return fields if len(fields) == 2 and all(fields.values()) and not met & ranked else None


def _key(fields: dict[str, list[Lineup]], identity: ConditionIdentity, moves: int) -> str:
    """A digest of all that the anchors' payoffs depend on."""
    tables = [(name, [lineup.players for lineup in lineups]) for name, lineups in fields.items()]
    players = {name: identity["players"][name] for _, seated in tables for table in seated for name in table}
    settings = {key: value for key, value in identity["settings"].items() if key != "seed"}
    return f"{address(json.dumps([tables, players, settings, moves], sort_keys=True)):016x}"


async def _payoffs(plan: Plan, condition: Condition, fields: dict[str, list[Lineup]]) -> AnchorPayoffs | None:
    """Exact where all the strategies at a table are known, and else from free deals. None if there are none."""
    unknown = {
        lineup: replace(plan.matchups[lineup.key], seed=_SEED, matches=1, horizon=0)
        for lineups in fields.values()
        for lineup in lineups
        if not all("value" in seat for seat in condition.known(lineup))
    }
    deals = min(_MOST_DEALS, free_deals([*unknown.values()], plan.execution.free_moves) or 0) if unknown else 0
    if unknown and not deals:
        return None
    by_anchor = []
    for name, lineups in fields.items():
        by_seat: list[Array] = []
        for lineup in lineups:
            if lineup in unknown:
                paid = await _played(unknown[lineup], range(deals))
            else:
                paid = np.tile([seat["value"] for seat in condition.known(lineup)], (max(deals, 1), 1))
            by_seat += [paid[:, seat] for seat, player in enumerate(lineup.players) if player == name]
        by_anchor.append(np.mean(by_seat, axis=0))
    low, high = by_anchor
    error = float((high - low).std()) / math.sqrt(len(low))
    rounding = 1e-7 * float(np.abs(by_anchor).max())
    are_apart = bool((high - low).mean() > _CLEAR * error + rounding)
    return AnchorPayoffs(low=float(low.mean()), high=float(high.mean()), deals=deals, are_apart=are_apart)


async def _played(matchup: Matchup, deals: Sequence[int]) -> Array:
    """The payoffs by deal and seat."""
    await asyncio.sleep(0)  # Lets Ctrl-C through.
    return np.array([np.frombuffer(match.payoffs or b"", "<f8") for match in play_scripted(matchup, deals)])
