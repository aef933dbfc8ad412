"""Representative social choice (Qiu, 2024): choose by a sample of people and issues, and bound the loss from that."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from arena.common.arrays import Array
from arena.common.errors import InputError, brief
from arena.formats.ballots import Ballot
from arena.formats.contests import completed, options_by_issue
from arena.stats.estimates import ALPHA, within
from arena.tasks.rank.electorate import Electorate
from arena.tasks.rank.places import placed

_BEST = "the favourite on each issue"


def among_alternatives(electorate: Electorate) -> dict[str, Any]:
    """A voter's score for an alternative is 1 if it won all its comparisons, and 0 if it lost them all."""
    count = len(electorate.names)
    won, lost = (_sums(electorate, own) for own in np.divmod(np.arange(count**2), count))
    scores = 0.5 + (won - lost) / (won + lost).max(axis=1, keepdims=True) / 2
    return _chosen(electorate.names, scores, electorate.copies, math.log(count))


def _sums(electorate: Electorate, owners: Array) -> Array:
    return np.asarray(
        (electorate.votes @ sparse.csr_array((np.ones(len(owners)), (np.arange(len(owners)), owners)))).toarray()
    )


def among_profiles(sample: Sequence[Ballot], candidates: Sequence[Ballot]) -> dict[str, Any]:
    """A candidate has a ballot for each issue. Without any, every way to pick one option on each is a candidate."""
    options, profiles = options_by_issue([*sample, *candidates]), defaultdict[str, dict[str, Ballot]](dict)
    for each in candidates:
        if not each.voter or each.issue in profiles[each.voter]:
            raise InputError(f"line {each.line} of the candidates: each needs a name, and one row for each issue")
        profiles[each.voter][each.issue] = each
    for name, ballot in itertools.product(profiles, {each.issue: each for each in sample}.values()):
        if ballot.issue not in profiles[name]:
            raise InputError(f"the candidate {brief(name)} has no stand on the issue {brief(ballot.issue)}")
    family = math.log(len(profiles)) if profiles else sum(math.log(max(2, len(own))) for own in options.values())
    profiles = profiles or defaultdict(dict, {_BEST: _favourites(sample, options)})
    by_voter: dict[Hashable, list[tuple[float, list[float]]]] = defaultdict(list)
    for each in sample:
        scores = [_agreement(each, own[each.issue], options[each.issue]) for own in profiles.values()]
        by_voter[each.voter or each.line].append((each.copies, scores))
    means = [
        np.average([row for _, row in own], axis=0, weights=[count for count, _ in own]) for own in by_voter.values()
    ]
    found = _chosen(
        [*profiles], np.array(means), np.array([own[0][0] if len(own) == 1 else 1 for own in by_voter.values()]), family
    )
    stands = profiles[found["ranking"][0]["name"]]
    found["sample"]["choice"] = {issue: " > ".join(map(" = ".join, own.order)) for issue, own in stands.items()}
    return found


def _favourites(sample: Sequence[Ballot], options: Mapping[str, set[str]]) -> dict[str, Ballot]:
    totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    rows = Counter(each.voter for each in sample if each.voter)
    for each in sample:
        weight = 1 / rows[each.voter] if rows[each.voter] > 1 else each.copies  # As in the agreement, by person.
        for option in sorted(options[each.issue]):
            totals[each.issue][option] += weight * _agreement(each, Ballot(0, ((option,),)), options[each.issue])
    return {issue: Ballot(0, ((max(own, key=own.__getitem__),),)) for issue, own in totals.items()}


def _agreement(person: Ballot, candidate: Ballot, options: set[str]) -> float:
    """The share of the pairs that the person orders which the candidate orders alike, with a tie as half."""
    own, theirs = (
        {name: at for at, tier in enumerate(completed(each, options).order) for name in tier}
        for each in (person, candidate)
    )
    signs = [np.sign(theirs[b] - theirs[a]) for a, b in itertools.permutations(options, 2) if own[a] < own[b]]
    return float(np.mean(signs) + 1) / 2 if signs else 1.0


def _chosen(names: Sequence[str], scores: Array, copies: Array, log_family: float) -> dict[str, Any]:
    """By Hoeffding's inequality, and a union bound over the family of candidates."""
    size, means = (
        float(copies.sum()),
        dict(zip(names, np.average(scores, axis=0, weights=copies).tolist(), strict=True)),
    )
    bound = math.sqrt((math.log(2 / ALPHA) + log_family) / (2 * size))
    ranking = placed(
        {name: within((0, 1), own, own - bound, own + bound) for name, own in means.items()},
        lambda a, b, alpha: within((-1, 1), gap := means[a] - means[b], gap - 2 * bound, gap + 2 * bound),
        dict.fromkeys(names, size),
    )
    return {"ranking": ranking, "sample": {"size": size, "bound": bound, "most_lost": min(1.0, 2 * bound)}}
