"""The answers that ads went into, the scores of single reviews, and the search for a misreport."""

from collections import defaultdict
from collections.abc import Iterator

from arena.reporting.report import Block, Report
from arena.reporting.tables import Json, Table
from arena.reporting.text import count, figure, interval, short_names, shortened


def mechanism_tables(result: Json) -> Iterator[Table]:
    study, shown = result["game"].get("study"), result.get("exhibits", ())
    if study == "ad_auction":
        rows = [[own["query"], own["answer"]] for each in shown[:3] if (own := each["details"])["answer"]]
        yield Table("Some answers", ["Query", "Answer"], rows, "The export of matches has them all.")
    if study == "peer_prediction":
        names, scores = short_names(result["players"]), defaultdict(list)
        for each, seat in ((each, seat) for each in shown for seat in (0, 1)):
            own = each["details"]
            key = own["item"], own["reviewers"][seat], names[each["players"][seat]], shortened(own["reports"][seat], 60)
            scores[key].append((own["scores"][seat], each["measures"]["information"][seat] or 0.0))
        rows = [
            [*key, *(figure(sum(own) / len(own)) for own in zip(*both, strict=True))]
            for key, both in sorted(scores.items())
        ]
        note = "Scores depend on the peer's text, so compare information. The export of matches has every pair."
        columns = ["Item", "Reviewer", "Player", "Report", "Score", "Information"]
        yield Table("Each review", columns, rows, note, keys=3, brief=len(names) > 1)


def misreport_contents(found: Json) -> Report:
    best, usual = found["best"], found["against"]
    verdict = "A profitable misreport was found" if found["profitable"] else "No profitable misreport was found"
    if not found["profitable"] and found["gain"]["mean"] > 1e-9:
        verdict = "The search was inconclusive, and more matches may settle it,"
    sentence = (
        f"{verdict} in {found['game']}. The most promising was {best['misreport']}, in seat {best['seat']}. On "
        f"{count(found['deals'], 'fresh deal')} it gains {interval(found['gain'])} a match over {usual}."
    )
    rows = [[str(each["seat"]), each["misreport"], interval(each["gain"])] for each in found["tried"]]
    note = (
        "The best of many looks better than it is, so it is tried again on other deals. Finding none proves no theorem."
    )
    methods = (
        f"We tried {count(len(rows), 'misreport')}, each by one seat against {usual} play and paired by deal, and "
        f"measured the best again on {count(found['deals'], 'fresh deal')}."
    )
    return Report(
        [sentence],
        across=[Block(Table("The search", ["Seat", "Misreport", "Gain"], rows, note, keys=2), None)],
        methods=methods,
    )
