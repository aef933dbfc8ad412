"""The answers that ads went into, the scores of single reviews, and the search for a misreport."""

from collections import defaultdict
from collections.abc import Iterator

from arena.reporting.tables import Json, Table
from arena.reporting.text import figure, short_names, shortened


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
