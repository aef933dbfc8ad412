"""Representative social choice (Qiu, 2024): choose by a sample of people and issues, and bound the loss from that."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from scipy import sparse

from arena.common.arrays import Array
from arena.common.errors import InputError, brief
from arena.formats.ballots import Ballot
from arena.formats.contests import completed, options_by_issue
from arena.stats.estimates import ALPHA, Estimate, within
from arena.stats.standings import Ratings, Standing, standings
from arena.tasks.rank.electorate import Electorate
from arena.tasks.rank.results import SampleBound

_Stands = dict[str, Ballot]  # A candidate's ballot on each issue.


def among_alternatives(electorate: Electorate) -> tuple[list[Standing], SampleBound]:
    """Rank alternatives by their mean score, which for a voter runs from 0 if it always lost to 1 if it always won."""
    count = len(electorate.names)
    cells = np.arange(count**2)
    won, lost = (
        (electorate.votes @ sparse.csr_array((np.ones(len(cells)), (cells, alternatives)))).toarray()
        for alternatives in np.divmod(cells, count)  # The winner in each cell of a table of wins, and then the loser.
    )
    scores = 0.5 + (won - lost) / (won + lost).max(axis=1, keepdims=True) / 2
    return _rank_with_bound(electorate.names, scores, electorate.copies, math.log(count))


def among_profiles(sample: Sequence[Ballot], candidates: Sequence[Ballot]) -> tuple[list[Standing], SampleBound]:
    """Rank candidates by how their stands agree with the sample. Without any, every way to decide the issues is one."""
    options = options_by_issue([*sample, *candidates])
    if candidates:
        profiles = _profiles(candidates, sample)
        log_candidates = math.log(len(profiles))
    else:
        profiles = {"the favourite on each issue": _favourites(sample, options)}
        log_candidates = sum(math.log(max(2, len(names))) for names in options.values())
    by_person: dict[Hashable, list[Ballot]] = defaultdict(list)
    for ballot in sample:
        by_person[ballot.voter or ballot.line].append(ballot)
    scores, copies = [], []
    for ballots in by_person.values():
        agreements = [
            [_agreement(ballot, stands[ballot.issue], options[ballot.issue]) for stands in profiles.values()]
            for ballot in ballots
        ]
        scores.append(np.average(agreements, axis=0, weights=[ballot.copies for ballot in ballots]))
        copies.append(ballots[0].copies if len(ballots) == 1 else 1)
    ranking, bound = _rank_with_bound([*profiles], np.array(scores), np.array(copies), log_candidates)
    chosen = profiles[ranking[0]["name"]]
    bound["choice"] = {issue: " > ".join(map(" = ".join, stand.order)) for issue, stand in chosen.items()}
    return ranking, bound


def _profiles(candidates: Sequence[Ballot], sample: Sequence[Ballot]) -> dict[str, _Stands]:
    profiles: dict[str, _Stands] = defaultdict(dict)
    for stand in candidates:
        if not stand.voter or stand.issue in profiles[stand.voter]:
            raise InputError(f"line {stand.line} of the candidates has no name or repeats an issue; correct that row")
        profiles[stand.voter][stand.issue] = stand
    for name, issue in itertools.product(profiles, dict.fromkeys(ballot.issue for ballot in sample)):
        if issue not in profiles[name]:
            raise InputError(f"the candidate {brief(name)} has no stand on the issue {brief(issue)}; add a row for it")
    return profiles


def _favourites(sample: Sequence[Ballot], options: Mapping[str, set[str]]) -> _Stands:
    """On each issue, the option that agrees most with the sample. A person with several rows counts once."""
    support: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    rows = Counter(ballot.voter for ballot in sample if ballot.voter)
    for ballot in sample:
        weight = 1 / rows[ballot.voter] if rows[ballot.voter] > 1 else ballot.copies
        for option in sorted(options[ballot.issue]):
            support[ballot.issue][option] += weight * _agreement(ballot, Ballot(0, ((option,),)), options[ballot.issue])
    return {issue: Ballot(0, ((max(totals, key=totals.__getitem__),),)) for issue, totals in support.items()}


def _agreement(person: Ballot, candidate: Ballot, options: set[str]) -> float:
    """The share of the pairs that the person orders which the candidate orders alike, with a tie as half."""
    wanted, offered = (
        {name: place for place, tier in enumerate(completed(ballot, options).order) for name in tier}
        for ballot in (person, candidate)
    )
    signs = [np.sign(offered[b] - offered[a]) for a, b in itertools.permutations(options, 2) if wanted[a] < wanted[b]]
    return float(np.mean(signs) + 1) / 2 if signs else 1.0


def _rank_with_bound(
    names: Sequence[str], scores: Array, copies: Array, log_candidates: float
) -> tuple[list[Standing], SampleBound]:
    """Rank by mean scores, with intervals from Hoeffding's inequality and a union bound over the candidates."""
    size = float(copies.sum())
    means = dict(zip(names, np.average(scores, axis=0, weights=copies).tolist(), strict=True))
    bound = math.sqrt((math.log(2 / ALPHA) + log_candidates) / (2 * size))

    def difference(first: str, second: str, alpha: float) -> Estimate:
        gap = means[first] - means[second]
        return within((-1, 1), gap, gap - 2 * bound, gap + 2 * bound)

    ratings = {name: within((0, 1), mean, mean - bound, mean + bound) for name, mean in means.items()}
    ranking = standings(Ratings(ratings, difference), dict.fromkeys(names, size))
    return ranking, SampleBound(size=size, bound=bound, most_lost=min(1.0, 2 * bound))
