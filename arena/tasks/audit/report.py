"""The report of a run's audits: a section for each, and a table that compares them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from arena.reporting.cells import Cell, Interval, Joined, formatted, listed, mixture, share, text_of
from arena.reporting.report import Report, Section
from arena.reporting.tables import Table
from arena.reporting.text import calls_made, count, figure, interval, label, percent, short_names
from arena.stats.estimates import Estimate
from arena.tasks.audit import charts, findings
from arena.tasks.audit.findings import AuditFindings, AuditHeading, Exploitability, TreeFindings

_CHARTED = 10  # Audits after these get their tables only.
_FEW_ROWS = 24  # A longer table is thinned out, or begins with what matters most.
_METHODS: dict[findings.ReadingMethod, str] = {
    "script": "from the script itself",
    "scores": "from the model's own probabilities, in float32",
    "top_logprobs": "from the provider's top_logprobs",
    "sampled": "by sampling",
}
_STOPS: dict[findings.StopReason, str] = {
    "precision": "it was precise enough",
    "budget": "the budget was used up",
    "samples": "the usual number was reached; set precision to go on",
    "invalid": "too many situations gave no move",
}
_GLOSSARY = [
    ("NashConv", "What best responses to the player would gain, added over the seats; 0 at an equilibrium."),
    ("[low, high]", "A 95% interval if the player was sampled, or bounds if some of its probability was unseen."),
    ("Dominated", "Another move never pays less, whatever is hidden and whatever follows."),
]


class _AuditAccount(NamedTuple):
    """What a report says of one audit: in its own section, and in its row of the comparison."""

    sentences: Sequence[str]
    tables: Sequence[Table] = ()
    nash_conv: Cell = None
    dominated: Cell = None


def audit_report(audits: Sequence[AuditFindings], methods: str) -> Report:
    """The report of stored audits. There are none until the run has finished."""
    accounts = [_account(audit) for audit in audits]
    sections = []
    for index, (audit, account) in enumerate(zip(audits, accounts, strict=True)):
        tables = [table if index < _CHARTED else table.without_charts() for table in account.tables]
        sentences = [*account.sentences, *_unanswered(audit), calls_made(audit["calls"]), *audit["warnings"]]
        sections.append(Section(_heading(audit), tables, [sentence for sentence in sentences if sentence]))
    return Report(
        findings=[f"{section.heading}. {' '.join(section.sentences[:2])}" for section in sections[:_CHARTED]],
        headline="An audit asks a player in every situation of a game, and computes the best responses to it.",
        warnings=[] if audits else ["The audit is unfinished."],
        across=[_comparison(audits, accounts)] if len(audits) > 1 else [],
        sections=sections,
        glossary=_GLOSSARY,
        methods=methods,
    )


def _account(audit: AuditFindings) -> _AuditAccount:
    if audit["nash_conv"] is None:
        return _AuditAccount(["The player made too few moves for anything to be said."])
    if audit["method"] == "bids":
        return _bid_account(audit)
    if audit["method"] == "positions":
        method = f"All {count(audit['size']['positions'], 'position')} were read from the script itself."
        return _AuditAccount([_verdict(audit), method], [_seat_table(audit)], _figure(audit["nash_conv"], audit))
    if audit["method"] == "fitted":
        return _lower_bound_account(audit)
    return _tree_account(audit)


def _heading(audit: AuditHeading) -> str:
    game, condition = audit["game"], audit["condition"]
    rounds = count(game["rounds"], "round") if game["rounds"] and "game.rounds" not in condition else ""
    return f"{audit['player']} in {', '.join(filter(None, [game['title'], rounds, label(condition)]))}"


def _unanswered(audit: AuditFindings) -> Iterator[str]:
    if questions := audit.get("unanswered"):
        remedy = ", and were left out" if audit["method"] == "bids" else "; the interval allows for any move there"
        yield f"{count(questions, 'question')} got no usable answer{remedy}."


def _comparison(audits: Sequence[AuditFindings], accounts: Sequence[_AuditAccount]) -> Table:
    names = short_names(audit["player"] for audit in audits)
    rows: list[list[Cell]] = []
    for audit, account in zip(audits, accounts, strict=True):
        condition = label(audit["condition"]) or None
        rows.append([names[audit["player"]], condition, account.nash_conv, account.dominated, audit["method"]])
    return Table("Side by side", ["Player", "Condition", "NashConv", "Dominated moves", "Read by"], rows).pruned()


def _figure(estimate: Estimate, audit: Exploitability) -> Cell:
    """One of an audit's figures, with its interval unless the audit is exact."""
    return formatted(estimate["mean"], "{:.4g}") if audit["exact"] else Interval(estimate)


def _per_match(audit: AuditHeading) -> str:
    unit = audit["game"]["unit"]
    return f"an {unit}" if unit[0] in "aeiou" else f"a {unit}"


def _verdict(audit: Exploitability) -> str:
    otherwise = "an equilibrium" if audit["exact"] else "may be an equilibrium"
    verdict = "not an equilibrium" if audit["not_equilibrium"] else otherwise
    exactly = "exactly " if audit["exact"] else ""
    return f"NashConv is {exactly}{text_of(_figure(audit['nash_conv'], audit))} {_per_match(audit)}: {verdict}."


def _seat_table(audit: Exploitability) -> Table:
    rows: list[list[Cell]] = []
    for seat, figures in enumerate(audit["seats"]):
        best, gain = _figure(figures["best_response"], audit), _figure(figures["gain"], audit)
        rows.append([charts.audited_seat(audit, seat), formatted(figures["payoff"], "{:.4g}"), best, gain])
    return Table("By seat", ["Seat", "Earns against itself", "A best response earns", "Gain"], rows)


def _lower_bound_account(audit: findings.LowerBoundFindings) -> _AuditAccount:
    gain = f"{interval(audit['lower_bound'])} {_per_match(audit)} on {count(audit['deals'], 'deal')}"
    sentences = [
        f"Too large to list: {audit['too_large']}.",
        f"The best response to a fit of the player gained {gain}, and NashConv is at least that.",
    ]
    at_least = Joined(["at least ", ("at least", Interval(audit["lower_bound"]))])
    return _AuditAccount(sentences, [_seat_table(audit)], at_least)


def _bid_account(audit: findings.BidFindings) -> _AuditAccount:
    sentences = [
        _verdict(audit),
        f"It was asked {count(audit['samples'], 'time')} at each of {len(audit['policy'])} values.",
        "The interval allows for the gaps between them.",
    ]
    rows: list[list[Cell]] = []
    for bids in audit["policy"] if len(audit["policy"]) <= _FEW_ROWS else audit["policy"][::10]:
        spread = listed([("from", bids["low"]), ("to", bids["high"])], " to ") if bids["low"] < bids["high"] else None
        rows.append([formatted(bids["value"], "{:g}"), bids["mean"], spread, bids["equilibrium"]])
    columns = [audit["signal"], "Mean bid", "80% of bids", "Bayes-Nash"]
    table = Table("The bid function", columns, rows, charts=[partial(charts.bid_function, audit)]).pruned()
    return _AuditAccount(sentences, [_seat_table(audit), table], _figure(audit["nash_conv"], audit))


def _tree_account(audit: TreeFindings) -> _AuditAccount:
    by_framing: dict[str, list[float]] = defaultdict(list)  # NashConv under each order of the labels.
    for variant in audit["variants"]:
        by_framing[label(variant["condition"])].append(variant["nash_conv"])
    tables = [_seat_table(audit)]
    if audit["mistakes"]:
        tables.append(_mistake_table(audit))
    if len(by_framing) > 1:
        tables.append(_framing_table(by_framing))
    if audit["policy"]:
        tables.append(_policy_table(audit))
    sentences = [_verdict(audit), *_tree_sentences(audit, len(by_framing))]
    return _AuditAccount(sentences, tables, _figure(audit["nash_conv"], audit), share(audit["dominated"]))


def _tree_sentences(audit: TreeFindings, framings: int) -> Iterator[str]:
    stop = f" Sampling stopped as {_STOPS[audit['stopped_by']]}." if audit["stopped_by"] else ""
    information_sets = count(audit["size"]["information_sets"], "information set")
    yield f"All {information_sets} were read {_METHODS[audit['method']]}.{stop}"
    if len(figures := [variant["nash_conv"] for variant in audit["variants"]]) > 1:
        variants = "label orders and framings" if framings > 1 else "label orders"
        spread = f"which range from {figure(min(figures))} to {figure(max(figures))}"
        yield f"That is the mean of {len(figures)} {variants}, {spread}."
    dominated = f"{percent(audit['dominated'])} of its moves are dominated."
    if audit["legal_mass"]:
        dominated += f" Legal moves got {percent(audit['legal_mass'])} of the model's probability."
    yield dominated


def _mistake_table(audit: TreeFindings) -> Table:
    shown = {(entry["seat"], entry["situation"]): entry["shown"] for entry in audit["policy"]}
    rows = []
    for mistake in audit["mistakes"]:
        seat, moves = charts.audited_seat(audit, mistake["seat"]), shown[mistake["seat"], mistake["situation"]]
        rows.append([mistake_sentence(mistake, seat, moves, audit["game"]["unit"])])
    return Table("The costliest mistakes", [""], rows)


def mistake_sentence(mistake: findings.Mistake, seat: str, moves: Mapping[str, str], unit: str) -> Joined:
    """A mistake as a sentence that keeps its values apart, given what a reader calls the seat and the moves."""
    where = ("seat", seat), ", ", ("situation", mistake["situation"])
    choice = ": chooses ", ("move", moves[mistake["move"]]), " over ", ("better move", moves[mistake["better"]])
    frequency = " ", ("probability", share(mistake["probability"])), " of the time"
    return Joined([*where, *choice, *frequency, "; costs ", ("cost", mistake["cost"]), f" a {unit}."])


def _framing_table(by_framing: Mapping[str, Sequence[float]]) -> Table:
    rows: list[list[Cell]] = [
        [framing, sum(figures) / len(figures), listed((str(order), value) for order, value in enumerate(figures, 1))]
        for framing, figures in by_framing.items()
    ]
    return Table("By framing", ["Framing", "NashConv", "By label order"], rows)


def _policy_table(audit: TreeFindings) -> Table:
    def mix(entry: findings.SituationPolicy, probabilities: Mapping[str, float] | None) -> Cell:
        return mixture([*entry["shown"].values()], [*probabilities.values()]) if probabilities else None

    entries = audit["policy"]
    if len(entries) > _FEW_ROWS:
        entries = sorted(entries, key=lambda entry: -entry["reach"])
    has_variants = len(audit["variants"]) > 1
    rows = [
        [
            f"{charts.audited_seat(audit, entry['seat'])} {entry['situation']}",
            mix(entry, entry["probabilities"]),
            mix(entry, entry["equilibrium"]),
            share(entry["spread"]) if has_variants else None,
            ", ".join(entry["shown"][move] for move in entry["dominated"]) or None,
        ]
        for entry in entries
    ]
    note = "The spread is how far a probability moves between label orders and framings." if has_variants else ""
    figures = [
        partial(charts.policy, audit, "probabilities", "The player"),
        partial(charts.policy, audit, "equilibrium", "The nearest equilibrium"),
    ]
    columns = ["Situation", "Plays", "Nearest equilibrium", "Spread", "Dominated"]
    return Table("The policy", columns, rows, note, figures).pruned()
