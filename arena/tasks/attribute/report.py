"""An attribution as sentences, tables and a coloured prompt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from arena.games.text import quoted
from arena.reporting.cells import Cell, Interval, formatted, text_of
from arena.reporting.report import Report
from arena.reporting.tables import Table
from arena.reporting.text import count, figure, seat_name, short_names, shortened
from arena.stats.estimates import Estimate
from arena.tasks.attribute import charts
from arena.tasks.attribute.findings import AttributedPart, AttributionFindings, AttributionLevel, PromptSpan
from arena.tasks.attribute.verdicts import leaders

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
_MOST_NAMED = 3
_GLOSSARY = {
    "Value": "A part's mean gain when it joins some of the others. Shapley values add up to all parts' worth less that "
    "of none.",
    "[low, high]": "A 95% interval for the value that all coalitions would give, with the model at temperature 0.",
}


def attribution_report(findings: AttributionFindings) -> Report:
    target = shortened(str(findings["target"]))
    worth = f"{_VALUES[findings['value']]} {target if findings.get('move') else quoted(target)}"
    by_size = findings.copy()
    by_size["parts"] = sorted(findings["parts"], key=lambda part: -abs(part["value"]["mean"]))
    return Report(
        f"What made the reply of {short_names([findings['model']])[findings['model']]}",
        [*_sentences(findings, worth)],
        _level_table(findings, by_size),
        warnings=[*_warnings(findings)],
        across=[*_tables(findings)],
        glossary=[*_GLOSSARY.items()],
        methods=_methods(findings, worth),
        passage=[*_passage(findings["prompt"])],
    )


def _value_cell(estimate: Estimate, exact: bool) -> Cell:
    return formatted(estimate["mean"] + 0.0, "{:.4g}") if exact else Interval(estimate)


def _named(parts: Sequence[AttributedPart], exact: bool) -> str:
    """One part with its value; or several, of which none is clearly ahead."""
    named = [
        f"{quoted(shortened(part['text']))}, with {text_of(_value_cell(part['value'], exact))}"
        for part in parts[:_MOST_NAMED]
    ]
    if len(parts) == 1:
        return named[0]
    more = f"; and {len(parts) - _MOST_NAMED:,} more" if len(parts) > _MOST_NAMED else ""
    several = f"a tie of {len(parts):,} parts" if exact else f"among {len(parts):,} parts that can't be told apart"
    return f"{several}: {'; '.join(named)}{more}"


def _sentences(findings: AttributionFindings, worth: str) -> Iterator[str]:
    if move := findings.get("move"):
        shown = f" (shown as {move['shown']})" if move["shown"] != move["move"] else ""
        chosen = shortened(str(move["move"]))
        seat = seat_name(move["seat"]).lower()
        yield f"In round {move['round']} of match {move['match']}, the {seat} chose {chosen}{shown}."
    parts, exact, is_score = findings["parts"], findings["exact"], findings["method"] == "tokenshap"
    coalitions = ("all " if exact else "") + count(findings["evaluations"], "coalition")
    if exact and all(abs(part["value"]["mean"]) < 1e-12 for part in parts):
        yield f"No part makes any difference to {worth} ({coalitions})."
        return
    best = leaders(parts, hold_at_once=is_score)
    if is_score and len(best) in (0, len(parts)):  # The scores only say how parts differ from each other.
        yield f"No part clearly does more than another for {worth} ({coalitions})."
    elif best:
        yield f"What does most for {worth} is {_named(best, exact)} ({coalitions})."
    else:
        yield f"No part clearly adds to {worth} ({coalitions})."
    if worst := leaders(parts, is_against=True):
        yield f"What does most against it is {_named(worst, exact)}."
    for level in findings["finer"]:
        if best := leaders(level["parts"]):
            yield f"Of the {level['by']} of the parts that matter, what does most is {_named(best, level['exact'])}."
        else:
            yield f"Of the {level['by']} of the parts that matter, none clearly adds to it."
    if "with_all" in findings:
        whole, empty = findings["with_all"], findings["without_any"]
        scale = max(abs(whole), abs(empty))
        yield f"A coalition is worth {figure(whole, scale)} with every part, and {figure(empty, scale)} with none."


def _warnings(findings: AttributionFindings) -> Iterator[str]:
    if findings["method"] == "tokenshap":
        yield "TokenSHAP's score is not a Shapley value: it weighs all coalitions alike, and its least is always 0."


def _level_table(findings: AttributionFindings, level: AttributionLevel) -> Table:
    shows_kinds = len({part["kind"] for part in level["parts"]}) > 1 and level["by"] != "layers"
    rows: list[list[Cell]] = []
    for part in level["parts"]:
        kind = part["kind"] if shows_kinds else None
        rows.append([part["text"], kind, _value_cell(part["value"], level["exact"]), part["without_it"]])
    columns = ["Part", "Kind", "Value", "Without it alone"]
    return Table(f"By {level['by']}", columns, rows, charts=[partial(charts.part_values, findings, level)]).pruned()


def _tables(findings: AttributionFindings) -> Iterator[Table]:
    yield from map(partial(_level_table, findings), [findings, *findings["finer"]])
    by_kind: dict[str, list[Estimate]] = defaultdict(list)
    for part in findings["parts"]:
        by_kind[_KINDS.get(part["kind"], "")].append(part["value"])
    if len(by_kind) > 1:
        sums = [(kind, _value_cell(_summed(values), findings["exact"])) for kind, values in by_kind.items()]
        yield Table("By kind", ["Kind", "Sum of values"], sums)
    if others := findings.get("other_answers"):
        rows = [(shortened(other["answer"]), shortened(other["part"]), Interval(other["value"])) for other in others]
        yield Table("Other answers that came up", ["Answer", "Brought most by", "Value"], rows)


def _summed(values: Sequence[Estimate]) -> Estimate:
    """The parts' errors may go together, so the ends of their intervals are added up."""
    return Estimate(
        mean=sum(value["mean"] for value in values),
        low=sum(value["low"] for value in values),
        high=sum(value["high"] for value in values),
    )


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
