"""The chart of an attribution."""

from matplotlib.figure import Figure

from arena.reporting.drawing import intervals
from arena.reporting.layout import ROWS
from arena.tasks.attribute.findings import AttributionFindings, AttributionLevel

_METHODS = {"banzhaf": "Banzhaf value", "tokenshap": "TokenSHAP's score"}  # The others give Shapley values.
_UNITS = {
    "log_probability": "log-probability",
    "probability": "probability",
    "similarity": "TF-IDF similarity",
    "answer": "share of replies",
}


def part_values(findings: AttributionFindings, level: AttributionLevel) -> Figure | None:
    """The values of the parts that matter most, whichever way they pull."""
    parts, method = level["parts"], findings["method"]
    largest = sorted(parts, key=lambda part: -abs(part["value"]["mean"]))[:ROWS]
    rows = [(part["text"], part["value"]) for part in parts if part in largest]
    about = f"{findings['model']}, by {level['by']}"
    if len(parts) > ROWS:
        about += f". The {ROWS} of {len(parts):,} that matter most."
    title, unit = f"What each part does for the answer “{findings['target']}”", _METHODS.get(method, "Shapley value")
    if method == "tokenshap":  # Its scores only rank the parts.
        return intervals(rows, title, unit, about=about)[0]
    return intervals(rows, title, f"{unit}, in {_UNITS[findings['value']]}", {"No effect (0)": 0}, about=about)[0]
