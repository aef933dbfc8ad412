"""The report of a run's audits: a section for each, and a table that compares them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from matplotlib.figure import Figure

from arena.games.names import game_name
from arena.reporting.cells import Cell, Interval, Joined, formatted, listed
from arena.reporting.drawing import intervals
from arena.reporting.report import FOR_A_PAPER, RAISE_BUDGET, RESUME, NextStep, Report, Section
from arena.reporting.tables import Table
from arena.reporting.text import calls_made, count, interval, label, scale_of, short_names, title_of
from arena.tasks.audit import charts, findings
from arena.tasks.audit.account import (
    FEW_ROWS,
    AuditAccount,
    audited_seat,
    figure_cell,
    fine_percent,
    is_mostly_unseen,
    per_match,
    seat_table,
    subject,
    verdict,
)
from arena.tasks.audit.findings import AuditFindings, AuditHeading, is_equilibrium
from arena.tasks.audit.tree_report import tree_account

_CHARTED = 10  # Audits after these get their tables only.
_ANSWERS = {True: "yes", False: "no", None: "can't tell"}
_OUTDATED = "An earlier version stored these findings; arena run works them out again from the stored calls."
_WHAT_IT_IS = "An audit asks a player in every situation of a game, and computes the best replies to it."
_NASH_CONV = (
    "NashConv is what best responses would gain against the player in all other seats, added over the seats. Its "
    "bounds allow for any move where play was unseen, and are 95% intervals where it was sampled."
)
_GLOSSARY = [
    ("NashConv", "The points that best replies to the player would gain, added over the seats; 0 in an equilibrium."),
    ("[low, high]", "Bounds over whatever is unseen, and a 95% interval if its moves or statements were sampled."),
    ("Unseen", "Probability on illegal or unlisted words, and replies that gave no move. It may stand for any move."),
    ("Dominated", "Another move never pays less, whatever is hidden and whatever follows."),
]


def audit_report(
    audits: Sequence[AuditFindings], methods: str, payoff_range: tuple[float, float] | None = None
) -> Report:
    """The report of stored audits, of games that all have that `payoff_range`. There are none until the run is done."""
    accounts = [_account(audit) for audit in audits]
    sections = []
    for index, (audit, account) in enumerate(zip(audits, accounts, strict=True)):
        tables = [table if index < _CHARTED else table.with_charts() for table in account.tables]
        sentences = [
            *account.finding,
            *account.sentences,
            *_unanswered(audit),
            calls_made(audit["calls"]),
            *audit["warnings"],
            *_outdated(audit),
        ]
        sections.append(Section(_heading(audit), tables, [sentence for sentence in sentences if sentence]))
    if not audits:
        return Report("An audit", ["The audit is unfinished."], methods=methods, next_step=RESUME)
    scale = scale_of(payoff_range, audits[0]["game"]["unit"])
    if len(audits) == 1:
        across, sentences = [], [*accounts[0].finding, scale, *accounts[0].sentences, *_unanswered(audits[0])]
        sections = [replace(sections[0], sentences=())]
        main_table = accounts[0].main_table or next(iter(accounts[0].tables), None)
    else:
        across = [main_table := _comparison(audits, accounts)]
        sentences = [
            f"{f'{setting}: ' if (setting := label(audit['condition'])) else ''}{' '.join(account.finding)}"
            for audit, account in zip(audits[:_CHARTED], accounts, strict=False)
        ]
        sentences.append(scale)
    warnings = [warning for audit in audits for warning in [*audit["warnings"], *_outdated(audit)]]
    return Report(
        title_of((audit["player"] for audit in audits), (audit["game"]["title"] for audit in audits)),
        [sentence for sentence in sentences if sentence],
        main_table.with_charts(partial(_distance_chart, audits)) if main_table else None,
        size=f"{_WHAT_IT_IS} {calls_made(*(audit['calls'] for audit in audits))}".strip(),
        warnings=[*dict.fromkeys(warnings)],
        across=across,
        sections=sections,
        glossary=_GLOSSARY,
        next_step=_next_step(audits),
        methods=" ".join([methods, _NASH_CONV, *dict.fromkeys(_how_read(audits, accounts))]).strip(),
    )


def _how_read(audits: Sequence[AuditFindings], accounts: Sequence[AuditAccount]) -> Iterator[str]:
    for audit, account in zip(audits, accounts, strict=True):
        if account.sentences:
            yield f"{audit['player']}: {account.sentences[0]}"


def _next_step(audits: Sequence[AuditFindings]) -> NextStep:
    """To sample on, if that was cut short or has left a verdict open."""
    if any(audit.get("stopped_by") == "budget" for audit in audits):
        return RAISE_BUDGET
    half_widths = [
        (nash_conv["high"] - nash_conv["low"]) / 2
        for audit in audits
        if (nash_conv := audit["nash_conv"]) and is_equilibrium(audit) is None
        if audit.get("stopped_by") in ("precision", "samples")
    ]
    if half_widths:
        return NextStep("To sample on, for an interval a third as wide", "run", f"precision={min(half_widths) / 3:.2g}")
    return FOR_A_PAPER


def _outdated(audit: AuditFindings) -> list[str]:
    return [] if "equilibrium" in audit else [_OUTDATED]


def _distance_chart(audits: Sequence[AuditFindings]) -> Figure | None:
    """NashConv for each audit; of a single one, also each seat's part of it."""
    names = short_names(audit["player"] for audit in audits)
    rows = [
        (", ".join(filter(None, [names[audit["player"]], label(audit["condition"])])), audit["nash_conv"])
        for audit in audits
    ]
    if len(audits) == 1 and (audit := audits[0])["nash_conv"] is not None:
        rows = [("All seats (NashConv)", audit["nash_conv"])]
        rows += [(audited_seat(audit, seat), figures["gain"]) for seat, figures in enumerate(audit["seats"])]
    unit = f"What a best reply gains, in points {per_match(audits[0]['game']['unit'])}"
    about = subject(audits[0]) if len(audits) == 1 else ""
    return intervals(rows, "Distance from Nash", unit, {"Nash equilibrium": 0}, about=about)[0]


def _account(audit: AuditFindings) -> AuditAccount:
    if audit["nash_conv"] is None:
        return AuditAccount([f"No verdict on {subject(audit)}: it made too few moves for anything to be said."])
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
    return f"{audit['player']}: {', '.join(filter(None, [game_name(game['title']), rounds, label(condition)]))}"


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
    who, gain = subject(audit), f"{interval(audit['lower_bound'])} points {per_match(audit['game']['unit'])}"
    if audit["not_equilibrium"]:
        conclusion = f"{who} does not play a Nash equilibrium"
    else:
        conclusion = f"The audit can't tell whether {who} plays a Nash equilibrium"
    finding = f"{conclusion}: a response to it gained {gain}, and NashConv is at least that."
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
