"""The rules of social choice: one by itself, or side by side with the axioms that each breaks on the data."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.formats.ballots import Ballot
from arena.formats.contests import Contests
from arena.solvers.social_choice import axioms
from arena.solvers.social_choice import voting_rules as social_choice
from arena.solvers.social_choice.axioms import Rule
from arena.solvers.social_choice.maxmin import common_scale, max_min_policy, tilted
from arena.solvers.social_choice.voting_rules import MAX_KEMENY
from arena.tasks.rank import representative
from arena.tasks.rank.electorate import Electorate
from arena.tasks.rank.places import placed_by_draws
from arena.tasks.rank.settings import BY_VOTES, MOST_SOLVED, RankingSettings

_CLONED = 8  # The leaders by Borda's rule, each of which is tried.


def _pooled(rule: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda wins: rule(wins.sum(axis=0))


RULES = {
    "bradley_terry": Rule(_pooled(social_choice.rewards)),
    "borda": Rule(_pooled(social_choice.borda)),
    "copeland": Rule(_pooled(social_choice.copeland)),
    "kemeny": Rule(_pooled(social_choice.kemeny), most=MAX_KEMENY),
    "kemeny_approximate": Rule(_pooled(social_choice.kemeny_approximate)),
    "maximal_lottery": Rule(_pooled(social_choice.lottery), is_lottery=True),
    "egalitarian": Rule(social_choice.egalitarian),
}


def by_rule(
    method: str, contests: Contests, names: Sequence[str], options: RankingSettings, notes: list[str]
) -> dict[str, Any]:
    """What these rules add to a leaderboard, and its `ranking` if the method is one that only they have."""
    electorate, found = Electorate(contests, names), dict[str, Any]()
    count = options.groups if isinstance(options.groups, int) else None
    if count or (method in ("egalitarian", "maxmin") and not contests.groups):
        clear = electorate.find_groups(count)
        doubt = "" if clear else " One group fits the votes as well, so these may be chance."
        notes.append(f"The groups were found by EM, and the intervals take them as given.{doubt}")
    if method in ("egalitarian", "maxmin"):
        found |= _by_group(electorate, options.beta)
    if method == "representative":
        found |= representative.among_alternatives(electorate)
    elif method in BY_VOTES:
        measure = functools.partial(_max_min, beta=options.beta) if method == "maxmin" else RULES[method].scores
        draws = electorate.draws(measure, min(options.resamples, MOST_SOLVED))
        found["ranking"] = placed_by_draws(names, draws, contests.played())
    if bool(contests.ballots) if options.compare is None else options.compare:
        found["rules"] = _compared(electorate, contests.ballots)
    return found


def _compared(electorate: Electorate, ballots: Sequence[Ballot]) -> dict[str, Any]:
    """Each axiom is `holds`, `broken` or, where the data give it no occasion, `untested`."""
    wins, names = electorate.wins(), electorate.names
    unfit = {"kemeny" if len(names) > MAX_KEMENY else "kemeny_approximate", "egalitarian" * (len(wins) < 2)}
    firsts = Counter[str]()
    for ballot in (each for each in ballots if len(each.order[0]) == 1):
        firsts.update({ballot.order[0][0]: ballot.copies})
    half = sum(each.copies for each in ballots) / 2
    due = {
        "condorcet": (axioms.condorcet_winner(wins), "beats every other"),
        "majority": (
            next((names.index(name) for name, own in firsts.items() if own > half), None),
            "is first for most",
        ),
    }
    leaders = np.argsort(-RULES["borda"].scores(wins), kind="stable")[:_CLONED].tolist()
    found = {}
    for method, rule in (each for each in RULES.items() if each[0] not in unfit):
        scores, verdicts = rule.scores(wins), {}
        for axiom, (owed, why) in due.items():
            other = axioms.passed_over(rule, wins, owed)
            witness = (
                f"{names[owed]} {why}, yet {names[other]} is chosen" if owed is not None and other is not None else None
            )
            verdicts[axiom] = _verdict(owed is not None, witness)
        pair = axioms.pareto(rule, wins)
        witness = pair and f"all prefer {names[pair[0]]} to {names[pair[1]]}, yet that is chosen or rated higher"
        verdicts["pareto"] = _verdict(bool(len(axioms.unanimous(wins))), witness)
        shift = axioms.clones(rule, wins, leaders)
        witness = shift and (
            f"with {('a copy', 'three copies')[shift[1] > 1]} of {names[shift[0]]}, the choice moves to "
            f"{names[shift[2]]}"
        )
        verdicts["clones"] = _verdict(len(names) < rule.most, witness)
        found[method] = {
            "ratings": {names[at]: float(scores[at]) for at in np.argsort(-scores.round(9), kind="stable")},
            "chosen": {name: float(own) for name, own in zip(names, rule.chosen(wins), strict=True) if own},
            "axioms": verdicts,
        }
    return found


def _verdict(tested: bool, witness: str | None) -> dict[str, Any]:
    return {"verdict": "broken" if witness else "holds" if tested else "untested", "witness": witness}


def _max_min(wins: Array, beta: float) -> Array:
    """From the uniform policy."""
    return max_min_policy(_group_rewards(wins), np.full(wins.shape[1], 1 / wins.shape[1]), beta)


def _group_rewards(wins: Array) -> Array:
    return common_scale(np.array([*map(social_choice.rewards, wins)]))


def _by_group(electorate: Electorate, beta: float) -> dict[str, Any]:
    """A group's welfare is 0 for the alternative that it likes least, and 1 for its favourite."""
    wins, names = electorate.wins(), electorate.names
    rewards, pooled = _group_rewards(wins), social_choice.rewards(wins.sum(axis=0))
    policies = {"maxmin": _max_min(wins, beta), "pooled": tilted(np.ones(len(names)), pooled, beta)}
    worth = rewards / rewards.max() if rewards.max() > 1e-6 else np.ones(rewards.shape)
    groups = [
        {
            "name": name,
            "voters": float(size),
            "rewards": dict(zip(names, social_choice.rewards(own).tolist(), strict=True)),
            "borda": dict(zip(names, social_choice.borda(own).tolist(), strict=True)),
            "welfare": {key: float(policy @ liked) for key, policy in policies.items()},
        }
        for name, size, own, liked in zip(electorate.groups, electorate.sizes, wins, worth, strict=True)
    ]
    return {
        "groups": groups,
        "policies": {key: dict(zip(names, own.tolist(), strict=True)) for key, own in policies.items()},
    }
