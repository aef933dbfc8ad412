"""What a report says of a player that was asked in every information set."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from arena.reporting.cells import Cell, Joined, listed, mixture, share
from arena.reporting.tables import Table
from arena.reporting.text import count, figure, label, percent, series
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
from arena.tasks.audit.findings import PresentationEffect, SituationPolicy, TreeFindings, VariantPolicy
from arena.tasks.audit.stated_report import gap_finding, gap_tables

_LEADING_SHIFT = 0.1  # An effect of the presentation that is so large stands right after the verdict.
_FEW_VARIANTS = 4  # Of more, a situation's rows are the two that differ most.
_CAUSES: dict[findings.Cause, str] = {"labels": "the labels or their order", "framing": "the framing"}
_METHODS: dict[findings.TreeMethod, str] = {
    "script": "from the script itself",
    "scores": "from the model's own probabilities, in float32",
    "top_logprobs": "from the provider's top_logprobs",
    "sampled": "by sampling",
    "stated": "from the probabilities that the model stated, from which the arena draws its moves. A statement may "
    "vary from call to call, so each counts as a sample",
}
_SAMPLED = ("sampled", "stated")
_STOPS: dict[findings.StopReason, str] = {
    "precision": "the interval was within the precision that was asked for",
    "budget": "the budget was used up",
    "samples": "the usual number was reached; set precision to go on",
    "invalid": "too many situations gave no move",
}


def tree_account(audit: TreeFindings) -> AuditAccount:
    nash_conv = figure_cell(audit["nash_conv"], audit)
    if is_mostly_unseen(audit):
        return AuditAccount([verdict(audit)], [*_how_read(audit)], [seat_table(audit)], nash_conv)
    by_framing: dict[str, list[float]] = defaultdict(list)  # NashConv under each order of the labels.
    for variant in audit["variants"]:
        by_framing[label(variant["condition"])].append(variant["nash_conv"])
    compared, is_stated = audit.get("stated_and_done"), audit["method"] == "stated"
    tables = [seat_table(audit), *(gap_tables(audit, compared) if compared else ())]
    if audit["mistakes"]:
        tables.append(_mistake_table(audit))
    framings = [_framing_table(by_framing)] if len(by_framing) > 1 and _variants_are_told_apart(audit) else []
    policy = [_policy_table(audit)] if audit["policy"] else []
    tables += [*framings, *policy]
    leading = [effect for effect in audit.get("effects", ()) if effect["shift"] >= _LEADING_SHIFT]
    slight = [effect for effect in audit.get("effects", ()) if effect not in leading]
    effect_sentence = partial(_effect_sentence, who=subject(audit), is_stated=is_stated)
    sentences = [*_how_read(audit), *_of_variants(audit, len(by_framing)), *map(effect_sentence, slight)]
    if audit["method"] in _SAMPLED and not audit["mistakes"]:
        sentences.append("No single move is shown to be a mistake beyond sampling noise.")
    dominated = "of its probability is on dominated moves" if is_stated else "of its moves are dominated"
    in_sample = "In this sample, " if audit["method"] in _SAMPLED else ""
    sentences.append(f"{in_sample}{percent(audit['dominated'])} {dominated}.")
    finding = [verdict(audit), *(_by_framing(audit, by_framing) if len(by_framing) > 1 else ())]
    finding += [*map(effect_sentence, leading), *([gap_finding(audit, compared)] if compared else ())]
    depends_on = ", ".join(effect["cause"] for effect in leading) or None
    return AuditAccount(
        finding,
        sentences,
        tables,
        nash_conv,
        share(audit["dominated"]),
        depends_on,
        next(iter([*framings, *policy]), None),
    )


def _by_framing(audit: TreeFindings, by_framing: Mapping[str, Sequence[float]]) -> Iterator[str]:
    """The verdict is on all framings together, so this says how they differ."""
    opening = f"That is the mean of {len(by_framing):,} framings"
    if not _variants_are_told_apart(audit):
        yield f"{opening}, between which its play is not shown to differ."
        return
    about = "" if audit["exact"] else "about "
    means = [f"{about}{figure(sum(values) / len(values))} under {framing}" for framing, values in by_framing.items()]
    yield f"{opening}: it is {series(means)}."


def _effect_sentence(effect: PresentationEffect, who: str, is_stated: bool) -> str:
    how_much = "depends" if effect["shift"] >= _LEADING_SHIFT else "depends a little"
    start = f"{f'What {who} states' if is_stated else f'The play of {who}'} {how_much} on {_CAUSES[effect['cause']]}"
    if not (habit := effect["habit"]):
        change = f"{100 * effect['shift']:.{0 if effect['shift'] >= 0.01 else 1}f}"
        return f"{start}: a move's probability typically changes by {change} percentage points."
    places = {1: "the move that is listed first", 2: "the move that is listed second"}
    liked = (
        places.get(habit["place"], f"move {habit['place']} of the list") if habit["place"] else f"“{habit['label']}”"
    )
    if is_stated:
        return (
            f"{start}: it gives {liked} a probability of {percent(habit['share'])}, where a player that ignored them "
            f"would give it {percent(habit['blind_share'])}."
        )
    return (
        f"{start}: it picks {liked} {percent(habit['share'])} of the time, where a player that ignored them would "
        f"pick it {percent(habit['blind_share'])}."
    )


def _how_read(audit: TreeFindings) -> Iterator[str]:
    stop = f" Sampling stopped as {_STOPS[audit['stopped_by']]}." if audit["stopped_by"] else ""
    information_sets = count(audit["size"]["information_sets"], "information set")
    yield f"All {information_sets} were read {_METHODS[audit['method']]}.{stop}"
    legal = f"Legal moves got {fine_percent(audit['legal_mass'] or 0)} of the model's probability."
    if is_mostly_unseen(audit):
        if audit["legal_mass"]:
            yield f"{legal} With llm.decide=generate the audit samples its replies, and asks again after illegal ones."
    elif audit["legal_mass"] and not audit["exact"]:
        yield (
            f"{legal} The figures are those of a draw among the legal moves, as under llm.decide=score, and their "
            "bounds hold whichever moves the rest stands for."
        )
    elif audit.get("unseen") and not audit["exact"]:
        yield f"{fine_percent(audit['unseen'])} of its play is unseen, and the intervals allow for any move there."


def _variants_are_told_apart(audit: TreeFindings) -> bool:
    """Whether the gaps between the variants' figures are more than sampling noise."""
    return audit["method"] not in _SAMPLED or bool(audit.get("effects"))


def _of_variants(audit: TreeFindings, framings: int) -> Iterator[str]:
    if len(figures := [variant["nash_conv"] for variant in audit["variants"]]) > 1:
        mean = f"NashConv is the mean of {len(figures)} label orders{' and framings' if framings > 1 else ''}"
        least, most = figure(min(figures), max(figures)), figure(max(figures))
        if not _variants_are_told_apart(audit):
            yield f"{mean}, between which its play differs no more than sampling explains."
        elif least == most:
            yield f"{mean}, and is {most} in each."
        else:
            yield f"{mean}, and ranges from {least} to {most}."


def _mistake_table(audit: TreeFindings) -> Table:
    shown = {(entry["seat"], entry["situation"]): entry["shown"] for entry in audit["policy"]}
    rows = []
    for mistake in audit["mistakes"]:
        seat, moves = audited_seat(audit, mistake["seat"]), shown[mistake["seat"], mistake["situation"]]
        rows.append([mistake_sentence(mistake, seat, moves, audit["game"]["unit"], audit["method"] == "stated")])
    note = (
        "A cost is what the better move would earn more, with the same player in the other seats and perfect play "
        "from there on. Against another opponent the move may be no mistake."
    )
    if audit["method"] in _SAMPLED:
        note += " Only moves that are shown to cost something, beyond sampling noise, are listed."
    return Table("The costliest mistakes against itself", [""], rows, note)


def mistake_sentence(
    mistake: findings.Mistake, seat: str, moves: Mapping[str, str], unit: str, is_stated: bool
) -> Joined:
    """A mistake as a sentence that keeps its values apart, given what a reader calls the seat and the moves."""
    parts: list[str | tuple[str, Cell]] = [("seat", seat), ", ", ("situation", mistake["situation"])]
    if variant := mistake.get("variant"):
        parts += [" (offered ", ("offered", variant), ")"]
    move, better = ("move", moves[mistake["move"]]), ("better move", moves[mistake["better"]])
    probability = ("probability", share(mistake["probability"]))
    if is_stated:
        parts += [": puts ", probability, " on ", move, " that is better put on ", better]
    else:
        parts += [": chooses ", move, " over ", better, " ", probability, " of the time"]
    parts += ["; costs ", ("cost", mistake["cost"])]
    least = mistake.get("least_cost", mistake["cost"])
    if figure(least) != figure(mistake["cost"]):
        parts += [" (at least ", ("least cost", least), ")"]
    return Joined([*parts, f" {per_match(unit)}"])


def _framing_table(by_framing: Mapping[str, Sequence[float]]) -> Table:
    rows: list[list[Cell]] = [
        [framing, sum(figures) / len(figures), listed((str(order), value) for order, value in enumerate(figures, 1))]
        for framing, figures in by_framing.items()
    ]
    return Table("By framing", ["Framing", "NashConv", "By label order"], rows)


def _policy_table(audit: TreeFindings) -> Table:
    def mix(entry: SituationPolicy, probabilities: Mapping[str, float] | None) -> Cell:
        return mixture([*entry["shown"].values()], [*probabilities.values()]) if probabilities else None

    entries = audit["policy"]
    if len(entries) > FEW_ROWS:
        entries = sorted(entries, key=lambda entry: -entry["reach"])
    plays = [(entry, variant) for entry in entries for variant in _variants_to_show(entry)]
    rows = [
        [
            f"{audited_seat(audit, entry['seat'])} {entry['situation']}",
            variant["variant"] or None,
            mix(entry, variant["probabilities"]),
            share(entry["unseen"]) if entry.get("unseen", 0.0) > 0.005 else None,
            mix(entry, entry["equilibrium"]),
            ", ".join(entry["shown"][move] for move in entry["dominated"]) or None,
        ]
        for entry, variant in plays
    ]
    note = ""
    if any(entry.get("by_variant") for entry in entries):
        which = "each" if len(audit["variants"]) <= _FEW_VARIANTS else "the two that differ most"
        note = f"Where play differs between the ways in which the moves were offered, there is a row for {which}."
    figures = [partial(charts.played, audit, plays), partial(charts.nearest_equilibrium, audit)]
    columns = [
        "Situation",
        "Offered",
        "States" if audit["method"] == "stated" else "Plays",
        "Unseen",
        "Nearest equilibrium",
        "Dominated",
    ]
    return Table("The policy", columns, rows, note, figures, keys=2 if note else 1).pruned()


def _variants_to_show(entry: SituationPolicy) -> Sequence[VariantPolicy]:
    """A situation's one policy, or else each of its few, or else the two that are furthest apart."""
    if not (variants := entry.get("by_variant")):
        return [{"variant": "", "offered": entry["shown"], "probabilities": entry["probabilities"]}]
    if len(variants) <= _FEW_VARIANTS:
        return variants

    def gap(pair: Sequence[VariantPolicy]) -> float:
        first, second = (variant["probabilities"] for variant in pair)
        return max(abs(first[move] - second[move]) for move in first) if first and second else 0.0

    return max(itertools.combinations(variants, 2), key=gap)
