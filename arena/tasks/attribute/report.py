"""An attribution as sentences, tables and a coloured prompt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from scipy.special import ndtri

from arena.games.text import quoted
from arena.reporting.cells import Cell, Interval, formatted, text_of
from arena.reporting.report import Report
from arena.reporting.tables import Table
from arena.reporting.text import count, figure, shortened
from arena.stats.estimates import ALPHA, Estimate
from arena.tasks.attribute import charts
from arena.tasks.attribute.findings import AttributionFindings, AttributionLevel, PromptSpan

_METHODS = {
    "shapley": "Shapley values",
    "banzhaf": "Banzhaf values",
    "tokenshap": "TokenSHAP's scores",
    "textgenshap": "Shapley values, from coarse to fine as in TextGenSHAP,",
}
_VALUES = {
    "log_probability": "the log-probability of",
    "probability": "the probability of",
    "similarity": "the reply's TF-IDF similarity to",
    "answer": "whether the reply is",
}
_KINDS = {
    "rule": "Rules", "payoff": "Payoffs", "history": "Past rounds", "message": "Messages", "system": "System prompt",
    "note": "Its own notes", "attention": "Attention", "feed-forward": "Feed-forward",
}  # fmt: skip
_GLOSSARY = {
    "Value": "A part's mean gain when it joins some of the others. Shapley values add up to all parts' worth less that "
    "of none.",
    "[low, high]": "A 95% interval for the sampling of coalitions. It leaves out any randomness of the model.",
}


def attribution_report(findings: AttributionFindings) -> Report:
    target = shortened(str(findings["target"]))
    worth = f"{_VALUES[findings['value']]} {target if findings.get('move') else quoted(target)}"
    return Report(
        [*_sentences(findings, worth)],
        warnings=[*_warnings(findings)],
        across=[*_tables(findings)],
        glossary=[*_GLOSSARY.items()],
        methods=_methods(findings, worth),
        passage=[*_passage(findings["prompt"])],
    )


def _value_cell(estimate: Estimate, exact: bool) -> Cell:
    return formatted(estimate["mean"] + 0.0, "{:.4g}") if exact else Interval(estimate)


def _is_beyond_noise(estimate: Estimate, part_count: int) -> bool:
    """Whether a value is clear of 0. The largest of many seems so by chance, so Bonferroni's rule is applied."""
    widening = ndtri(ALPHA / 2 / part_count) / ndtri(ALPHA / 2)
    return bool(abs(estimate["mean"]) > widening * (estimate["high"] - estimate["low"]) / 2)


def _with_its_value(level: AttributionLevel, rank: int) -> str:
    part = level["parts"][rank]
    return f"{quoted(shortened(part['text']))}, with {text_of(_value_cell(part['value'], level['exact']))}"


def _sentences(findings: AttributionFindings, worth: str) -> Iterator[str]:
    if move := findings.get("move"):
        shown = f" (shown as {move['shown']})" if move["shown"] != move["move"] else ""
        chosen = shortened(str(move["move"]))
        yield f"In round {move['round']} of match {move['match']}, seat {move['seat']} chose {chosen}{shown}."
    parts = findings["parts"]
    best, worst = parts[0]["value"], parts[-1]["value"]
    coalitions = ("all " if findings["exact"] else "") + count(findings["evaluations"], "coalition")
    if best["mean"] - worst["mean"] < 1e-12 and abs(best["mean"]) < 1e-12:
        yield f"No part makes any difference to {worth} ({coalitions})."
        return
    if best["mean"] <= 0 or not _is_beyond_noise(best, len(parts)):
        yield f"No part clearly adds to {worth} ({coalitions})."
        return
    yield f"What does most for {worth} is {_with_its_value(findings, 0)} ({coalitions})."
    if worst["mean"] < 0 and _is_beyond_noise(worst, len(parts)):
        yield f"What does most against it is {_with_its_value(findings, -1)}."
    for level in findings["finer"]:
        yield f"Among the {level['by']} of the parts that matter, it is {_with_its_value(level, 0)}."
    if "with_all" in findings:
        whole, empty = findings["with_all"], findings["without_any"]
        scale = max(abs(whole), abs(empty))
        yield f"A coalition is worth {figure(whole, scale)} with every part, and {figure(empty, scale)} with none."


def _warnings(findings: AttributionFindings) -> Iterator[str]:
    if findings["method"] == "tokenshap":
        yield "TokenSHAP's score is not a Shapley value: it weighs all coalitions alike, and its least is always 0."
    if not findings["exact"] and findings["evaluations"] < 10 * len(findings["parts"]):
        yield "With fewer than ten evaluations for each part, intervals tend to be too narrow."


def _level_table(level: AttributionLevel) -> Table:
    shows_kinds = len({part["kind"] for part in level["parts"]}) > 1 and level["by"] != "layers"
    rows: list[list[Cell]] = []
    for part in level["parts"]:
        kind = part["kind"] if shows_kinds else None
        rows.append([part["text"], kind, _value_cell(part["value"], level["exact"]), part["without_it"]])
    columns = ["Part", "Kind", "Value", "Without it alone"]
    return Table(f"By {level['by']}", columns, rows, charts=[partial(charts.part_values, level)]).pruned()


def _tables(findings: AttributionFindings) -> Iterator[Table]:
    yield from map(_level_table, [findings, *findings["finer"]])
    totals: dict[str, float] = defaultdict(float)
    for part in findings["parts"]:
        totals[_KINDS.get(part["kind"], "")] += part["value"]["mean"]
    if len(totals) > 1:
        note = "" if findings["exact"] else "Sums of estimates, without intervals."
        yield Table("By kind", ["Kind", "Sum of values"], [*totals.items()], note)
    if others := findings.get("other_answers"):
        rows = [(shortened(other["answer"]), shortened(other["part"]), Interval(other["value"])) for other in others]
        yield Table("Other answers that came up", ["Answer", "Brought most by", "Value"], rows)


def _methods(findings: AttributionFindings, worth: str) -> str:
    sample = "a sample of" if findings["method"] == "tokenshap" else "a stratified, paired sample of"
    absent = "skipped through the residual path" if findings["by"] == "layers" else "deleted"
    return (
        f"We computed {_METHODS[findings['method']]} of {len(findings['parts']):,} {findings['by']} for "
        f"{findings['model']}, from {'all' if findings['exact'] else sample} {findings['evaluations']:,} coalitions. "
        f"Absent parts were {absent}, and a coalition's worth was {worth}."
    )


def _passage(spans: Sequence[PromptSpan]) -> Iterator[tuple[str, float | None]]:
    """The prompt, with each value as a share of the largest. It is empty if no part has any value."""
    largest = max((abs(span["value"] or 0) for span in spans), default=0)
    for index, span in enumerate(spans if largest else ()):
        if index and span["role"] != spans[index - 1]["role"]:
            yield "\n\n", None
        yield span["text"], None if span["value"] is None else span["value"] / largest
