"""A training run as sentences and tables."""

from collections.abc import Iterator
from functools import partial

from arena.reporting.report import Report
from arena.reporting.tables import Json, Table
from arena.reporting.text import MEASURES, METHODS, MISSING, count, figure, interval, label, percent, shortened
from arena.solvers.learning.self_play import AVERAGED
from arena.tasks.play.tables import mixture
from arena.tasks.train import charts

_GLOSSARY = {
    "exploitability": (
        "How much more than half of the time the best answer is preferred to the policy's; 0 for the maximal lottery."
    ),
    "nash_conv": "What best responses to the policy would gain, added over the seats; 0 at an equilibrium.",
}


def _figure(value: float | None) -> str:
    return MISSING if value is None else f"{round(value, 9) + 0.0:.3g}"


def _mix(entry: Json | None) -> str:
    shares = entry["probabilities"] if entry else {}
    return mixture([shortened(each, 40) for each in shares], [round(each, 3) for each in shares.values()]) or MISSING


def _sentences(found: Json) -> Iterator[str]:
    measure = MEASURES[found["measure"]]
    for audit in found.get("audits", ()):
        before, after = (audit[when]["nash_conv"]["mean"] for when in ("before", "after"))
        yield (
            f"In the audit “{label(audit['condition']) or 'as trained'}”, NashConv goes from {figure(before)} to "
            f"{figure(after)}, exactly. Uniform play has {figure(audit['uniform'])}."
        )
    for own in found["results"]:
        name, rounds = METHODS[own["method"]], count(found["rounds"], "round")
        if own.get("distance") is not None:
            whose = "mean policy" if own.get("is_mean", own["method"] in AVERAGED) else "policy"
            yield (
                f"After {rounds} of {name}, the {whose} has {measure} {_figure(own['distance'])}, from "
                f"{_figure(own['history'][0]['distance'])}."
            )
        elif "examples" in own:
            yield f"The model took {rounds} of {name}."
        else:
            yield f"{len(own['history']):,} of {rounds} of {name} are done."
        for group, rate in own.get("win_rate", {}).items():
            yield (
                f"{group or 'The function'} prefers its replies to those of the starting model {interval(rate, True)} "
                "of the time."
            )
    if any(own["method"] == "spin" for own in found["results"]):
        shown = found["demonstrations"]
        yield f"SPIN imitates {'equilibrium play, so it is handed the answer' if shown == 'nash' else shown}."
    if found["model"]:
        yield f"The trained model plays as {found['trained']}."


def _tables(found: Json) -> Iterator[Table]:
    results, measure = found["results"], MEASURES[found["measure"]]
    groups = [*dict.fromkeys(group for own in results for group in own.get("welfare") or ())]
    rows = [
        [
            METHODS[own["method"]],
            _figure(own.get("distance")),
            _figure(own["history"][-1]["distance"] if own["history"][-1]["of_mean"] is not None else None),
            _figure(own["history"][-1].get("loss") if own["history"][-1]["distance"] is None else None),
            *(percent(own["welfare"][group]) for group in groups),
        ]
        for own in results
    ]
    columns = [
        "Method",
        measure[0].upper() + measure[1:],
        "Of the last round alone",
        "Last loss",
        *(f"Welfare of {each}" for each in groups),
    ]
    note = "On a table, SPO, SPPO and DNO take the same step; they differ in the loss that fits a model to it."
    yield Table("Learning", columns, rows, note * (len(results) > 1), [partial(charts.learning, found)]).pruned()
    rows = [
        [
            label(each["condition"]),
            *(figure(each[when]["nash_conv"]["mean"]) for when in ("before", "after")),
            figure(each["uniform"]),
        ]
        + [_mix({"probabilities": each[when]["policy"][0]["probabilities"]}) for when in ("before", "after")]
        for each in found.get("audits", ())
    ]
    columns = ["Framing", "NashConv before", "After", "Of uniform play", "First move before", "First move after"]
    yield Table(
        "Audits", columns, rows, "Each is the mean over all orders of the labels.", [partial(charts.audits, found)]
    )
    rows = [
        [
            METHODS[own["method"]] if results[1:] else MISSING,
            shortened(each["prompt"], 60) or MISSING,
            _mix(first),
            _mix(each),
        ]
        for own in results
        for each, first in zip(own.get("policy", ()), own.get("first_policy") or [None] * 50, strict=False)
    ]
    yield Table(
        "Policies",
        ["Method", "Prompt", "At the start", "Policy"],
        rows,
        brief="audits" in found and bool(found["audits"]),
    ).pruned()
    rows = [
        [shortened(each[key], 300) for key in ("prompt", "before", "after")] for each in results[0].get("examples", ())
    ]
    yield Table("Replies", ["Prompt", "Before", "After"], rows)


def contents(found: Json) -> Report:
    names = ", ".join(METHODS[own["method"]] for own in found["results"])
    what = (
        f"fine-tuned a LoRA adapter of {found['model']}"
        if found["model"]
        else "took exact steps from the uniform policy"
    )
    methods = f"We {what} for {count(found['rounds'], 'round')} of {names}, with preferences from {found['source']}."
    measure = MEASURES[found["measure"]]
    glossary = [(measure[0].upper() + measure[1:], _GLOSSARY[found["measure"]])]
    glossary += [("Welfare", "0% for the answers that a group likes least, and 100% for its favourites.")] * any(
        own.get("welfare") for own in found["results"]
    )
    return Report(
        [*_sentences(found)],
        across=[each for each in _tables(found) if each.rows],
        glossary=glossary,
        methods=methods,
    )
