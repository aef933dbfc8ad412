"""The report of a run's audits: a section for each, and a table that compares them."""

from collections.abc import Iterator, Sequence
from functools import partial

from arena.reporting.cells import Cell, Interval, Joined, formatted, listed
from arena.reporting.report import Report, Section
from arena.reporting.tables import Table
from arena.reporting.text import calls_made, count, interval, label, short_names
from arena.tasks.audit import charts, findings
from arena.tasks.audit.account import (
    FEW_ROWS,
    AuditAccount,
    figure_cell,
    fine_percent,
    is_mostly_unseen,
    per_match,
    seat_table,
    verdict,
)
from arena.tasks.audit.findings import AuditFindings, AuditHeading, is_equilibrium
from arena.tasks.audit.tree_report import tree_account

_CHARTED = 10  # Audits after these get their tables only.
_ANSWERS = {True: "yes", False: "no", None: "can't tell"}
_OUTDATED = "An earlier version stored these findings; arena run works them out again from the stored calls."
_GLOSSARY = [
    ("NashConv", "What best responses to the player would gain, added over the seats; 0 at an equilibrium."),
    ("[low, high]", "Bounds over whatever is unseen, and a 95% interval if its moves or statements were sampled."),
    ("Unseen", "Probability on illegal or unlisted words, and replies that gave no move. It may stand for any move."),
    ("Dominated", "Another move never pays less, whatever is hidden and whatever follows."),
]


def audit_report(audits: Sequence[AuditFindings], methods: str) -> Report:
    """The report of stored audits. There are none until the run has finished."""
    accounts = [_account(audit) for audit in audits]
    sections, findings_shown = [], []
    for index, (audit, account) in enumerate(zip(audits, accounts, strict=True)):
        tables = [table if index < _CHARTED else table.without_charts() for table in account.tables]
        sentences = [
            *account.finding,
            *account.sentences,
            *_unanswered(audit),
            calls_made(audit["calls"]),
            *audit["warnings"],
        ]
        sentences.append("" if "equilibrium" in audit else _OUTDATED)
        sections.append(Section(_heading(audit), tables, [sentence for sentence in sentences if sentence]))
        findings_shown.append(f"{_heading(audit)}. {' '.join(account.finding)}")
    return Report(
        findings=findings_shown[:_CHARTED],
        headline="An audit asks a player in every situation of a game, and computes the best responses to it.",
        warnings=[] if audits else ["The audit is unfinished."],
        across=[_comparison(audits, accounts)] if len(audits) > 1 else [],
        sections=sections,
        glossary=_GLOSSARY,
        methods=methods,
    )


def _account(audit: AuditFindings) -> AuditAccount:
    if audit["nash_conv"] is None:
        return AuditAccount(["No verdict: the player made too few moves for anything to be said."])
    if audit["method"] == "bids":
        return _bid_account(audit)
    if audit["method"] == "positions":
        method = f"All {count(audit['size']['positions'], 'position')} were read from the script itself."
        return AuditAccount([verdict(audit)], [method], [seat_table(audit)], figure_cell(audit["nash_conv"], audit))
    if audit["method"] == "fitted":
        return _lower_bound_account(audit)
    return tree_account(audit)


def _heading(audit: AuditHeading) -> str:
    game, condition = audit["game"], audit["condition"]
    rounds = count(game["rounds"], "round") if game["rounds"] and "game.rounds" not in condition else ""
    return f"{audit['player']} in {', '.join(filter(None, [game['title'], rounds, label(condition)]))}"


def _unanswered(audit: AuditFindings) -> Iterator[str]:
    if questions := audit.get("unanswered"):
        yield f"{count(questions, 'question')} got no usable answer; the interval allows for any move there."


def _comparison(audits: Sequence[AuditFindings], accounts: Sequence[AuditAccount]) -> Table:
    names = short_names(audit["player"] for audit in audits)
    rows: list[list[Cell]] = []
    for audit, account in zip(audits, accounts, strict=True):
        who, answer = [names[audit["player"]], label(audit["condition"]) or None], _ANSWERS[is_equilibrium(audit)]
        rows.append([*who, account.depends_on, account.nash_conv, answer, account.dominated, audit["method"]])
    columns = ["Player", "Condition", "Depends on", "NashConv", "Equilibrium?", "Dominated moves", "Read by"]
    return Table("Side by side", columns, rows).pruned()


def _lower_bound_account(audit: findings.LowerBoundFindings) -> AuditAccount:
    gain = f"{interval(audit['lower_bound'])} {per_match(audit['game']['unit'])}"
    conclusion = "not an equilibrium" if audit["not_equilibrium"] else "can't tell whether it is an equilibrium"
    finding = f"A response to the player gained {gain}, and NashConv is at least that: {conclusion}."
    sentences = [
        f"Too large to list: {audit['too_large']}.",
        f"The response is the best to a fit of its play, and was tried on {count(audit['deals'], 'deal')}.",
    ]
    if unseen := audit.get("unseen"):
        sentences.append(f"{fine_percent(unseen)} of the matches are void, and the intervals allow for any ending.")
    at_least = Joined(["at least ", ("at least", Interval(audit["lower_bound"]))])
    return AuditAccount([finding], sentences, [seat_table(audit, "The response earns")], at_least)


def _bid_account(audit: findings.BidFindings) -> AuditAccount:
    asked = f"It was asked {count(audit['samples'], 'time')} at each of {len(audit['policy'])} values."
    rows: list[list[Cell]] = []
    for bids in audit["policy"] if len(audit["policy"]) <= FEW_ROWS else audit["policy"][::10]:
        spread = listed([("from", bids["low"]), ("to", bids["high"])], " to ") if bids["low"] < bids["high"] else None
        rows.append([formatted(bids["value"], "{:g}"), bids["mean"], spread, bids["equilibrium"]])
    columns = [audit["signal"], "Mean bid", "80% of bids", "Bayes-Nash"]
    table = Table("The bid function", columns, rows, charts=[partial(charts.bid_function, audit)]).pruned()
    tables = [seat_table(audit)] if is_mostly_unseen(audit) else [seat_table(audit), table]
    sentences = [asked, "The interval allows for the gaps between them."]
    return AuditAccount([verdict(audit)], sentences, tables, figure_cell(audit["nash_conv"], audit))
