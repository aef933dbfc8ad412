"""A training run as sentences and tables."""

import itertools
from collections.abc import Iterator, Mapping
from functools import partial

from arena.reporting.cells import Cell, Interval, Joined, Value, listed, share, text_of
from arena.reporting.report import Report
from arena.reporting.tables import Table
from arena.reporting.text import MEASURES, METHODS, count, figure, interval, label, percent, shortened
from arena.solvers.learning.self_play import AVERAGED
from arena.tasks.audit.findings import MOSTLY_UNSEEN
from arena.tasks.train import charts
from arena.tasks.train.findings import MEASURE_TITLES, AuditExcerpt, MethodResult, TrainingFindings

_GLOSSARY = {
    "exploitability": (
        "How much more than half of the time the best answer is preferred to the policy's; 0 for the maximal lottery."
    ),
    "nash_conv": "What best responses to the policy would gain, added over the seats; 0 at an equilibrium.",
}
_LISTED_ANSWERS = 4


def training_report(findings: TrainingFindings) -> Report:
    results, model = findings["results"], findings["model"]
    names = ", ".join(METHODS[result["method"]] for result in results)
    work = f"fine-tuned a LoRA adapter of {model}" if model else "took exact steps from the uniform policy"
    rounds = count(findings["rounds"], "round")
    glossary = [(MEASURE_TITLES[findings["measure"]], _GLOSSARY[findings["measure"]])]
    if any(result.get("welfare") for result in results):
        glossary.append(("Welfare", "0% for the answers that a group likes least, and 100% for its favourites."))
    tables = [_learning_table(findings), _audit_table(findings), _policy_table(findings), _reply_table(results[0])]
    return Report(
        f"Training by {names}" if len(results) <= 3 else f"Training by {len(results)} methods",
        [*_sentences(findings)],
        next((table for table in tables if table.rows), None),
        across=[table for table in tables if table.rows],
        glossary=glossary,
        methods=f"We {work} for {rounds} of {names}, with preferences from {findings['source']}.",
    )


def _number(value: float | None) -> Cell:
    """A cell of three significant digits, in which a rounding error is written as 0."""
    return None if value is None else Value(value, lambda number: f"{round(number, 9) + 0.0:.3g}")


def _mixture(probabilities: Mapping[str, float] | None) -> Cell:
    """A cell for the likeliest answers of a policy, in their own order. Those below 0.05% are left out."""
    rounded = {answer: round(chance, 3) for answer, chance in (probabilities or {}).items() if round(chance, 3)}
    if not (probabilities and rounded):
        return None
    likeliest = sorted(rounded, key=lambda answer: -rounded[answer])[:_LISTED_ANSWERS]
    chances = [
        (shortened(answer, 40), Value(probabilities[answer], lambda chance: percent(round(chance, 3))))
        for answer in sorted(likeliest, key=[*rounded].index)
    ]
    return Joined([*listed(chances, with_names=True).parts, ", …" if len(rounded) > _LISTED_ANSWERS else ""])


def _sentences(findings: TrainingFindings) -> Iterator[str]:
    for pair in findings.get("audits", ()):
        before, after = (text_of(_nash_conv(audit)) for audit in (pair["before"], pair["after"]))
        yield (
            f"In the audit “{label(pair['condition']) or 'as trained'}”, NashConv goes from {before} to {after}. "
            f"Uniform play has {figure(pair['uniform'])}."
        )
    rounds = count(findings["rounds"], "round")
    for result in findings["results"]:
        name = METHODS[result["method"]]
        if result.get("distance") is not None:
            policy = "mean policy" if result.get("is_mean", result["method"] in AVERAGED) else "policy"
            start, end = text_of(_number(result["history"][0]["distance"])), text_of(_number(result["distance"]))
            yield f"After {rounds} of {name}, the {policy} has {MEASURES[findings['measure']]} {end}, from {start}."
        elif result.get("examples"):
            yield f"The model took {rounds} of {name}."
        else:
            yield f"{len(result['history']):,} of {rounds} of {name} are done."
        for group, rate in result.get("win_rate", {}).items():
            judge = group or "The function"
            yield f"{judge} prefers its replies to those of the starting model {interval(rate, True)} of the time."
    if any(result["method"] == "spin" for result in findings["results"]):
        teacher = findings["demonstrations"]
        yield f"SPIN imitates {'equilibrium play, so it is handed the answer' if teacher == 'nash' else teacher}."
    if findings["model"]:
        yield f"The trained model plays as {findings['trained']}."


def _learning_table(findings: TrainingFindings) -> Table:
    results = findings["results"]
    groups = [*dict.fromkeys(group for result in results for group in result.get("welfare") or ())]
    rows: list[list[Cell]] = []
    for result in results:
        last = result["history"][-1]
        of_last_round = last["distance"] if last["of_mean"] is not None else None
        loss = last.get("loss") if last["distance"] is None else None
        welfare = [share((result.get("welfare") or {}).get(group)) for group in groups]
        rows.append([METHODS[result["method"]], *map(_number, [result.get("distance"), of_last_round, loss]), *welfare])
    columns = ["Method", MEASURE_TITLES[findings["measure"]], "Of the last round alone", "Last loss"]
    columns += [f"Welfare of {group}" for group in groups]
    alike = "On a table, SPO, SPPO and DNO take the same step; they differ in the loss that fits a model to it."
    note = alike if len(results) > 1 else ""
    return Table("Learning", columns, rows, note, [partial(charts.learning_curves, findings)]).pruned()


def _nash_conv(audit: AuditExcerpt) -> Cell:
    """An audit's NashConv: with its bounds unless it is exact, and only those if the model's play is mostly unseen."""
    estimate = audit["nash_conv"]
    if audit.get("unseen", 0.0) > MOSTLY_UNSEEN:
        return Joined(["between ", ("low", estimate["low"]), " and ", ("high", estimate["high"])])
    return estimate["mean"] if audit["exact"] else Interval(estimate)


def _first_move(audit: AuditExcerpt) -> Cell:
    """The policy in the first situation. Where it depends on the labels, each move's least and most probability."""
    first = audit["policy"][0]
    policies = [variant["probabilities"] for variant in first.get("by_variant") or () if variant["probabilities"]]
    if not policies:
        return _mixture(first["probabilities"])
    ranges = []
    for move in [*policies[0]][:_LISTED_ANSWERS]:
        chances = [policy[move] for policy in policies]
        ranges.append((move, listed([("least", share(min(chances))), ("most", share(max(chances)))], " to ")))
    return Joined([*listed(ranges, with_names=True).parts, ", by label order"])


def _audit_table(findings: TrainingFindings) -> Table:
    rows: list[list[Cell]] = []
    for pair in findings.get("audits", ()):
        audits = pair["before"], pair["after"]
        first_moves = [_first_move(audit) for audit in audits]
        rows.append([label(pair["condition"]), *map(_nash_conv, audits), pair["uniform"], *first_moves])
    columns = ["Framing", "NashConv before", "After", "Of uniform play", "First move before", "First move after"]
    note = (
        "NashConv is the mean over all orders of the labels, of a draw among the legal moves. Its bounds hold "
        "whichever moves the probability on other words stands for."
    )
    return Table("Audits", columns, rows, note, [partial(charts.audits, findings)])


def _policy_table(findings: TrainingFindings) -> Table:
    rows: list[list[Cell]] = []
    for result in findings["results"]:
        method = METHODS[result["method"]] if len(findings["results"]) > 1 else None
        for end, start in itertools.zip_longest(result.get("policy", ()), result.get("first_policy", ())):
            prompt = shortened(end["prompt"], 60) if end["prompt"] else None
            at_start = _mixture(start["probabilities"]) if start else None
            rows.append([method, prompt, at_start, _mixture(end["probabilities"])])
    columns = ["Method", "Prompt", "At the start", "Policy"]
    return Table("Policies", columns, rows).pruned()


def _reply_table(result: MethodResult) -> Table:
    texts = [(example["prompt"], example["before"], example["after"]) for example in result.get("examples", ())]
    return Table("Replies", ["Prompt", "Before", "After"], [[shortened(text, 300) for text in row] for row in texts])
