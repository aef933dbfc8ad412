"""An attribution as sentences, tables and a coloured prompt."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from scipy.special import ndtri

from arena.games.text import quoted
from arena.reporting.report import Report
from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, count, figure, interval, shortened
from arena.stats.estimates import ALPHA
from arena.tasks.attribute import charts
from arena.tasks.play.measure_tables import cell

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


def _shown(estimate: Json, exact: bool) -> str:
    return cell(estimate, {"share": False}) if exact else interval(estimate)


def _beyond_noise(estimate: Json, parts: int) -> bool:
    """The largest of many estimates seems sure by chance, so its interval is widened by Bonferroni's rule."""
    widening = ndtri(ALPHA / 2 / parts) / ndtri(ALPHA / 2)
    return bool(abs(estimate["mean"]) > widening * (estimate["high"] - estimate["low"]) / 2)


def _sentences(found: Json, worth: str) -> Iterator[str]:
    if move := found.get("move"):
        shown = f" (shown as {move['shown']})" * (move["shown"] != move["move"])
        yield (
            f"In round {move['round']} of match {move['match']}, seat {move['seat']} chose "
            f"{shortened(str(move['move']))}{shown}."
        )
    best, worst, exact = found["parts"][0], found["parts"][-1], found["exact"]
    size = f"{'all ' * exact}{count(found['evaluations'], 'coalition')}"
    if best["value"]["mean"] - worst["value"]["mean"] < 1e-12 and abs(best["value"]["mean"]) < 1e-12:
        yield f"No part makes any difference to {worth} ({size})."
        return
    if best["value"]["mean"] <= 0 or not _beyond_noise(best["value"], len(found["parts"])):
        yield f"No part clearly adds to {worth} ({size})."
        return
    yield (
        f"What does most for {worth} is {quoted(shortened(best['text']))}, with "
        f"{_shown(best['value'], exact)} ({size})."
    )
    if worst["value"]["mean"] < 0 and _beyond_noise(worst["value"], len(found["parts"])):
        yield f"What does most against it is {quoted(shortened(worst['text']))}, with {_shown(worst['value'], exact)}."
    for level in found["finer"]:
        own = level["parts"][0]
        yield (
            f"Among the {level['by']} of the parts that matter, it is {quoted(shortened(own['text']))}, with "
            f"{_shown(own['value'], level['exact'])}."
        )
    if "with_all" in found:
        ends = found["with_all"], found["without_any"]
        whole, empty = (figure(each, max(map(abs, ends))) for each in ends)
        yield f"A coalition is worth {whole} with every part, and {empty} with none."


def _tables(found: Json) -> Iterator[Table]:
    for level in [found, *found["finer"]]:
        kinds = len({each["kind"] for each in level["parts"]}) > 1 and level["by"] != "layers"
        rows = [
            [
                each["text"],
                each["kind"] if kinds else MISSING,
                _shown(each["value"], level["exact"]),
                MISSING if each["without_it"] is None else figure(each["without_it"]),
            ]
            for each in level["parts"]
        ]
        yield Table(
            f"By {level['by']}",
            ["Part", "Kind", "Value", "Without it alone"],
            rows,
            charts=[partial(charts.parts, level)],
        ).pruned()
    totals: dict[str, float] = defaultdict(float)
    for each in found["parts"]:
        totals[_KINDS.get(each["kind"], "")] += each["value"]["mean"]
    if len(totals) > 1:
        yield Table(
            "By kind",
            ["Kind", "Sum of values"],
            [[kind, figure(own)] for kind, own in totals.items()],
            "Sums of estimates, without intervals." * (not found["exact"]),
        )
    if others := found.get("other_answers"):
        rows = [[shortened(each["answer"]), shortened(each["part"]), interval(each["value"])] for each in others]
        yield Table("Other answers that came up", ["Answer", "Brought most by", "Value"], rows)


def contents(found: Json) -> Report:
    target = str(found["target"])
    worth = f"{_VALUES[found['value']]} {shortened(target) if 'move' in found else quoted(shortened(target))}"
    absent = "skipped through the residual path" if found["by"] == "layers" else "deleted"
    how = (
        "all"
        if found["exact"]
        else "a sample of"
        if found["method"] == "tokenshap"
        else "a stratified, paired sample of"
    )
    methods = (
        f"We computed {_METHODS[found['method']]} of {len(found['parts']):,} {found['by']} for {found['model']}, from "
        f"{how} {found['evaluations']:,} coalitions. Absent parts were {absent}, and a coalition's worth was {worth}."
    )
    largest = max((abs(each["value"] or 0) for each in found["prompt"]), default=0)
    passage: list[tuple[str, float | None]] = []
    for before, each in zip([None, *found["prompt"]], found["prompt"] if largest else (), strict=False):
        passage += [("\n\n", None)] * bool(before and before["role"] != each["role"])
        passage.append((each["text"], each["value"] and each["value"] / largest))
    unlike = ["TokenSHAP's score is not a Shapley value: it weighs all coalitions alike, and its least is always 0."]
    glossary = [
        (
            "Value",
            (
                "A part's mean gain when it joins some of the others. Shapley values add up to all parts' worth less "
                "that of none."
            ),
        ),
        ("[low, high]", "A 95% interval for the sampling of coalitions. It leaves out any randomness of the model."),
    ]
    few = not found["exact"] and found["evaluations"] < 10 * len(found["parts"])
    scant = ["With fewer than ten evaluations for each part, intervals tend to be too narrow."] * few
    return Report(
        [*_sentences(found, worth)],
        "",
        unlike * (found["method"] == "tokenshap") + scant,
        [*_tables(found)],
        (),
        glossary,
        methods,
        passage,
    )
