"""The rules of social choice: one by itself, or side by side with the axioms that each breaks on the data."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from arena.common.arrays import Array
from arena.formats.ballots import Ballot
from arena.formats.contests import Contests
from arena.solvers.social_choice import axioms, voting_rules
from arena.solvers.social_choice.axioms import Rule
from arena.solvers.social_choice.maxmin import common_scale, max_min_policy, tilted
from arena.stats.standings import Ratings
from arena.tasks.rank.electorate import Electorate
from arena.tasks.rank.ratings import bootstrapped
from arena.tasks.rank.results import AxiomVerdict, LeaderboardDraft, VoterGroup, VotingOutcome
from arena.tasks.rank.settings import BY_GROUP

_MAX_CLONED = 8  # How many of the leaders by Borda's rule are tried with copies.


def _pooled(rule: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda wins: rule(wins.sum(axis=0))


_RULES = {
    "bradley_terry": Rule(_pooled(voting_rules.rewards)),
    "borda": Rule(_pooled(voting_rules.borda)),
    "copeland": Rule(_pooled(voting_rules.copeland)),
    "kemeny": Rule(_pooled(voting_rules.kemeny), most=voting_rules.MAX_KEMENY),
    "kemeny_approximate": Rule(_pooled(voting_rules.kemeny_approximate)),
    "maximal_lottery": Rule(_pooled(voting_rules.lottery), is_lottery=True),
    "egalitarian": Rule(voting_rules.egalitarian),
}


def voters(contests: Contests, names: Sequence[str], draft: LeaderboardDraft) -> Electorate:
    """The electorate. Its groups are found by EM if a number is asked for, or if the method needs some and has none."""
    electorate = Electorate(contests, names)
    count = draft.settings.groups if isinstance(draft.settings.groups, int) else None
    if count or (draft.method in BY_GROUP and not contests.groups):
        are_clear = electorate.find_groups(count)
        doubt = "" if are_clear else " One group fits the votes as well, so these may be chance."
        draft.notes.append(f"The groups were found by EM, and the intervals take them as given.{doubt}")
    return electorate


def ratings_by_votes(electorate: Electorate, draft: LeaderboardDraft, resamples: int) -> Ratings:
    """The ratings by the voting rule that is the draft's method."""
    method = draft.method
    scores = functools.partial(_max_min, beta=draft.settings.beta) if method == "maxmin" else _RULES[method].scores
    return bootstrapped(electorate.names, lambda dice: scores(electorate.wins(dice)), resamples)


def compare_rules(electorate: Electorate, ballots: Sequence[Ballot]) -> dict[str, VotingOutcome]:
    """What each rule makes of the votes, and which axioms it breaks on them."""
    wins, names = electorate.wins(), electorate.names
    rules = dict(_RULES)
    del rules["kemeny" if len(names) > voting_rules.MAX_KEMENY else "kemeny_approximate"]
    if len(wins) < 2:
        del rules["egalitarian"]
    majority_winner, outcomes = _majority_winner(ballots, names), {}
    for method, rule in rules.items():
        scores, chances = rule.scores(wins), rule.chosen(wins)
        outcomes[method] = VotingOutcome(
            ratings={names[index]: float(scores[index]) for index in np.argsort(-scores.round(9), kind="stable")},
            chosen={name: float(chance) for name, chance in zip(names, chances, strict=True) if chance},
            axioms=_check_axioms(rule, wins, names, majority_winner),
        )
    return outcomes


def _majority_winner(ballots: Sequence[Ballot], names: Sequence[str]) -> int | None:
    first_places: dict[str, float] = defaultdict(float)
    for ballot in ballots:
        if len(ballot.order[0]) == 1:
            first_places[ballot.order[0][0]] += ballot.copies
    half = sum(ballot.copies for ballot in ballots) / 2
    return next((names.index(name) for name, count in first_places.items() if count > half), None)


def _verdict(witness: str | None, is_tested: bool) -> AxiomVerdict:
    return AxiomVerdict(verdict="broken" if witness else "holds" if is_tested else "untested", witness=witness)


def _check_axioms(rule: Rule, wins: Array, names: Sequence[str], majority: int | None) -> dict[str, AxiomVerdict]:
    """How a rule fares by each axiom. `majority` is the alternative that most voters put first, if there is one."""
    verdicts = {}
    for axiom, winner, claim in (
        ("condorcet", axioms.condorcet_winner(wins), "beats every other"),
        ("majority", majority, "is first for most"),
    ):
        witness = None
        if winner is not None and (other := axioms.passed_over(rule, wins, winner)) is not None:
            witness = f"{names[winner]} {claim}, yet {names[other]} is chosen"
        verdicts[axiom] = _verdict(witness, is_tested=winner is not None)
    pair = axioms.pareto(rule, wins)
    witness = pair and f"all prefer {names[pair[0]]} to {names[pair[1]]}, yet that is chosen or rated higher"
    verdicts["pareto"] = _verdict(witness, is_tested=len(axioms.unanimous(wins)) > 0)
    leaders, witness = np.argsort(-_RULES["borda"].scores(wins), kind="stable")[:_MAX_CLONED].tolist(), None
    if shift := axioms.clones(rule, wins, leaders):
        original, count, gainer = shift
        copies = "three copies" if count > 1 else "a copy"
        witness = f"with {copies} of {names[original]}, the choice moves to {names[gainer]}"
    return verdicts | {"clones": _verdict(witness, is_tested=len(names) < rule.most)}


def _max_min(wins: Array, beta: float) -> Array:
    """The max-min policy, with the uniform one as its reference."""
    return max_min_policy(_group_rewards(wins), np.full(wins.shape[1], 1 / wins.shape[1]), beta)


def _group_rewards(wins: Array) -> Array:
    return common_scale(np.array([*map(voting_rules.rewards, wins)]))


def add_groups(electorate: Electorate, draft: LeaderboardDraft) -> None:
    """Add the max-min policy and that of one pooled reward to the draft, and how each group fares under them."""
    wins, names, beta = electorate.wins(), electorate.names, draft.settings.beta
    pooled_rewards = voting_rules.rewards(wins.sum(axis=0))
    policies = {"maxmin": _max_min(wins, beta), "pooled": tilted(np.ones(len(names)), pooled_rewards, beta)}
    rewards = _group_rewards(wins)
    utilities = rewards / rewards.max() if rewards.max() > 1e-6 else np.ones(rewards.shape)

    def by_name(values: Array) -> dict[str, float]:
        return dict(zip(names, values.tolist(), strict=True))

    draft.details["groups"] = [
        VoterGroup(
            name=name,
            voters=float(electorate.copies[electorate.members == group].sum()),
            rewards=by_name(voting_rules.rewards(wins[group])),
            borda=by_name(voting_rules.borda(wins[group])),
            welfare={key: float(policy @ utilities[group]) for key, policy in policies.items()},
        )
        for group, name in enumerate(electorate.groups)
    ]
    draft.details["policies"] = {key: by_name(policy) for key, policy in policies.items()}
