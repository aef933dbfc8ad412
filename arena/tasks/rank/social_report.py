"""The tables of social choice: rules side by side, axioms, groups, and a choice from a sample."""

from collections.abc import Iterator

from arena.reporting.tables import Json, Table
from arena.reporting.text import METHODS, percent
from arena.tasks.play.tables import mixture

_AXIOMS = {"condorcet": "Condorcet", "majority": "Majority", "pareto": "Pareto", "clones": "Clones"}
_PLACES = 6


def _order(ratings: Json) -> str:
    (first, last), *rest = [*ratings.items()][:_PLACES]
    for name, rating in rest:
        first, last = f"{first} {'>' if last - rating > 1e-7 else '='} {name}", rating
    return str(first) + " …" * (len(ratings) > _PLACES)


def _mix(shares: Json) -> str:
    return mixture([*shares], [round(each, 4) for each in shares.values()]) if len(shares) > 1 else next(iter(shares))


def social_tables(board: Json) -> Iterator[Table]:
    rules = board.get("rules", {})
    rows = [
        [
            METHODS[rule],
            _mix(own["chosen"]),
            _order(own["ratings"]),
            *(own["axioms"][key]["verdict"] for key in _AXIOMS),
        ]
        for rule, own in rules.items()
    ]
    note = "Verdicts are about these votes alone. For clones, one and three copies of each leader were added."
    yield Table("The rules side by side", ["Rule", "Chooses", "Order", *_AXIOMS.values()], rows, note)
    rows = [
        [METHODS[rule], _AXIOMS[key], each["witness"]]
        for rule, own in rules.items()
        for key, each in own["axioms"].items()
        if each["witness"]
    ]
    yield Table("Axioms that are broken", ["Rule", "Axiom", "How"], rows, keys=2)
    rows = [
        [
            each["name"],
            f"{each['voters']:,.0f}",
            _order(dict(sorted(each["rewards"].items(), key=lambda own: -own[1]))),
            *(percent(each["welfare"][key]) for key in ("pooled", "maxmin")),
        ]
        for each in board.get("groups", ())
    ]
    policies = board.get("policies")
    about = policies and (
        f"The pooled policy is {_mix(policies['pooled'])}, and the max-min one {_mix(policies['maxmin'])}. "
        "Welfare is 0% for what a group likes least, and 100% for its favourite."
    )
    yield Table("Groups", ["Group", "Voters", "Order", "Welfare, pooled", "Welfare, max-min"], rows, about or "")
    yield Table("The choice", ["Issue", "Stand"], [*map(list, board.get("sample", {}).get("choice", {}).items())])
