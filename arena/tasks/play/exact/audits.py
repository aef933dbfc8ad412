"""The replies of stored audits, as calls that an exact run needn't make."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.common.errors import InputError, brief
from arena.record.calls import REUSED, StoredCall
from arena.record.design import ConditionIdentity, Lineup, identity_key
from arena.record.folder import RunFolder
from arena.record.store import ALL_DEALS, Record
from arena.runner.identity import comparable
from arena.solvers.extensive.tree import tree_of
from arena.tasks.play.exact.field import Field
from arena.tasks.play.exact.questions import Questions

Reusable = dict[Lineup, list[StoredCall]]  # By the lineup of each model's reading, as they are to be stored there.
_OF_NO_POLICY = ("seed", "evaluate", "random_as_offered", "the study's code", "llm.max_tokens")


def reusable_calls(
    folders: Sequence[Path], fields: Sequence[tuple[Field, ConditionIdentity]], record: Record | None
) -> Reusable:
    """The audits' calls for the prompts that have none in the record. One that serves no model is refused."""
    reusable: Reusable = {}
    for folder in folders:
        with RunFolder.existing(folder).reading() as audit:
            if audit.note("config", {}).get("task") != "audit":
                raise InputError(f"from_audits takes the folders of audits, and {folder} holds none")
            obstacles = []
            for field, identity in fields:
                for name, questions in field.questions.items():
                    for audited, obstacle in _audited(audit, identity, name) if name not in field.scripts else ():
                        obstacles.append(obstacle)
                        if obstacle is None:
                            calls = reusable.setdefault(questions.matchup.lineup, [])
                            stored = record.decisions(questions.matchup.lineup) if record else []
                            taken = {step for _, step, _ in stored} | {call.step for call in calls}
                            calls += [call for call in _moved(audit, audited, questions) if call.step not in taken]
            if None not in obstacles:
                why = min(filter(None, obstacles), key=len, default="this run reads no model")
                raise InputError(f"the audit in {folder} is of no use here: {why}")
    return reusable


def _audited(audit: Record, identity: ConditionIdentity, name: str) -> Iterator[tuple[Lineup, str | None]]:
    """Each lineup of an audit, with what keeps it from serving a model of this condition."""
    identities = audit.note("identity", {})
    has_policies = {
        found["player"] for found in audit.note("findings", []) if "information_sets" in found.get("size", ())
    }
    for condition in audit.conditions():
        theirs: ConditionIdentity = identities[identity_key(condition.label)]
        for lineup in condition.lineups:
            if len(set(lineup.players)) == 1 and (player := theirs["players"].get(lineup.players[0])):
                obstacle = _difference(
                    {**theirs["settings"], **player}, {**identity["settings"], **identity["players"][name]}
                )
                if player.get("llm.modules"):
                    obstacle = obstacle or "the replies of a model with modules can't be reused"
                if lineup.players[0] not in has_policies:
                    obstacle = obstacle or "it has not read a whole policy"
                yield lineup, obstacle


def _difference(audited: Mapping[str, Any], wanted: Mapping[str, Any]) -> str | None:
    audited, wanted = comparable(audited), comparable(wanted)
    if "mix" not in (audited.get("llm.decide"), wanted.get("llm.decide")):  # Scores and samples are stored apart.
        audited["llm.decide"] = wanted.get("llm.decide")
    for key in {**audited, **wanted}:
        if key not in _OF_NO_POLICY and audited.get(key) != wanted.get(key):
            was, now = (brief(settings.get(key, "its default")) for settings in (audited, wanted))
            return f"it was made with {key} = {was}, not {now}"
    return None


def _moved(audit: Record, lineup: Lineup, questions: Questions) -> Iterator[StoredCall]:
    """An audit's calls for these questions. Its deal tells the order and the sample, and its step the situation."""
    tree, asked, orders = tree_of(questions.matchup.game), questions.sequences, questions.orders
    sampled, scored = Counter[int](), set[int]()
    for (deal, index), group in itertools.groupby(audit.calls(lineup, ALL_DEALS), lambda call: (call.deal, call.step)):
        situation, calls = tree.situations[index], [*group]
        if (place := asked.index.get((situation.seat, situation.facts))) is None:
            continue
        step, sample = questions.score_steps[deal % orders][place], 0
        if deal >= orders:
            step = questions.sample_step(deal % orders, place)
            sample = sampled[step] = sampled[step] + 1
        elif step in scored:
            continue
        scored.add(step)
        yield from (call._replace(deal=sample, step=step, seat=0, purpose=REUSED, usd=0.0) for call in calls)
