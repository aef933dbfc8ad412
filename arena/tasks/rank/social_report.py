"""The tables of social choice: rules side by side, axioms, groups, and a choice from a sample."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from arena.reporting.cells import Cell, Joined, Value, formatted, listed, share, text_of
from arena.reporting.tables import Table
from arena.reporting.text import METHODS, percent
from arena.tasks.rank.results import Leaderboard, VoterGroup, VotingOutcome

_AXIOMS = {"condorcet": "Condorcet", "majority": "Majority", "pareto": "Pareto", "clones": "Clones"}
_MAX_ORDERED = 6
_MAX_MIXED = 4


def social_tables(board: Leaderboard) -> Iterator[Table]:
    if outcomes := board.get("rules"):
        yield from _rule_tables(outcomes)
    if groups := board.get("groups"):
        yield _group_table(groups, board["policies"])
    if board["method"] == "representative":
        yield Table("The choice", ["Issue", "Stand"], [*board["sample"].get("choice", {}).items()])


def _rule_tables(outcomes: Mapping[str, VotingOutcome]) -> Iterator[Table]:
    rows, breaches = [], []
    for rule, outcome in outcomes.items():
        checks = outcome["axioms"]
        verdicts = [checks[axiom]["verdict"] for axiom in _AXIOMS]
        rows.append([METHODS[rule], _mix(outcome["chosen"]), _order(outcome["ratings"]), *verdicts])
        breaches += [
            [METHODS[rule], _AXIOMS[key], check["witness"]] for key, check in checks.items() if check["witness"]
        ]
    note = "Verdicts are about these votes alone. For clones, one and three copies of each leader were added."
    yield Table("The rules side by side", ["Rule", "Chooses", "Order", *_AXIOMS.values()], rows, note)
    yield Table("Axioms that are broken", ["Rule", "Axiom", "How"], breaches, keys=2)


def _group_table(groups: Sequence[VoterGroup], policies: Mapping[str, Mapping[str, float]]) -> Table:
    rows = []
    for group in groups:
        order = _order(dict(sorted(group["rewards"].items(), key=lambda reward: -reward[1])))
        welfare = [share(group["welfare"][policy]) for policy in ("pooled", "maxmin")]
        rows.append([group["name"], formatted(group["voters"], "{:,.0f}"), order, *welfare])
    pooled, maxmin = text_of(_mix(policies["pooled"])), text_of(_mix(policies["maxmin"]))
    note = (
        f"The pooled policy is {pooled}, and the max-min one {maxmin}. "
        "Welfare is 0% for what a group likes least, and 100% for its favourite."
    )
    return Table("Groups", ["Group", "Voters", "Order", "Welfare, pooled", "Welfare, max-min"], rows, note)


def _order(ratings: Mapping[str, float]) -> str:
    """The first names of ratings that are in order, as in "a > b = c"."""
    names = [*ratings][:_MAX_ORDERED]
    text = names[0]
    for above, below in itertools.pairwise(names):
        text += f" {'>' if ratings[above] - ratings[below] > 1e-7 else '='} {below}"
    return f"{text} …" if len(ratings) > _MAX_ORDERED else text


def _mix(shares: Mapping[str, float]) -> Cell:
    """The only name, or else the heaviest names with their shares. A solver's error, below 0.005%, isn't shown."""
    if len(shares) == 1:
        return next(iter(shares))
    support = [name for name in shares if round(shares[name], 4)]
    heaviest = sorted(support, key=lambda name: -round(shares[name], 4))[:_MAX_MIXED]
    cells = [(name, Value(shares[name], lambda part: percent(round(part, 4)))) for name in support if name in heaviest]
    mix = listed(cells, with_names=True)
    return Joined([*mix.parts, ", …"]) if len(support) > _MAX_MIXED else mix
