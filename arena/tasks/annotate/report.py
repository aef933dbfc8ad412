"""An annotation as sentences and tables, each marked as model-labelled."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from arena.games.text import quoted, series
from arena.reporting.cells import Cell, Link, estimated
from arena.reporting.notebook import FrameRow
from arena.reporting.report import Report, Section
from arena.reporting.tables import Table
from arena.reporting.text import count, interval, label, percent, short_names, shortened
from arena.stats.estimates import Estimate
from arena.tasks.annotate import charts
from arena.tasks.annotate.findings import AnnotationFindings, LabelFigures, PlayerLabels, QuestionFindings

_MOST_NAMED = 4  # Rows in a finding.
_QUOTED = 300  # Characters of an example.
_WHY_MISSING = {
    "invalid": "held no single answer",
    "refused": "were refusals",
    "cut_off": "were cut off at the token limit; raise llm.max_tokens",
    "too_long": "were about a text that is too long for the judge; lower max_characters",
    "no_view": "weren't asked for, since what a script was told in a user's own game isn't stored; use context=none",
}
_GLOSSARY = {
    "Model-labelled": "The answers are those of language models. No person has checked them.",
    "Turns read": "A turn is one decision of one seat. Figures are of the turns that have text for the question.",
    "[low, high]": "A 95% interval, clustered by deal. It holds whatever the missing labels, and those of shortened "
    "texts, should have been. It doesn't allow for what the judges get wrong.",
    "Alpha": "Krippendorff's alpha is 1 if judges always agree, and 0 if they agree only as often as by chance.",
}

Names = Mapping[str, str]  # What tables call each player, or each judge.


def annotation_report(findings: AnnotationFindings) -> Report:
    questions = findings["questions"]
    players = short_names(dict.fromkeys(row["player"] for question in questions for row in question["players"]))
    judges = short_names(findings["judges"])
    sections = [
        Section(question["name"], [*_tables(question, players, judges)], [question["question"]], question["name"])
        for question in questions
    ]
    return Report(
        f"What {series('and', players.values()) if len(players) <= 3 else 'the players'} thought and said",
        [_finding(question, players) for question in questions],
        sections[0].tables[0],
        warnings=[*_warnings(findings)],
        across=[_agreement_table(questions)] if len(judges) > 1 else [],
        sections=sections,
        glossary=[(term, meaning) for term, meaning in _GLOSSARY.items() if len(judges) > 1 or term != "Alpha"],
        methods=_methods(findings),
    )


def estimate_rows_of(findings: AnnotationFindings) -> Iterator[FrameRow]:
    """A row of a data frame for each question, condition, player and figure."""
    for question in findings["questions"]:
        for row in question["players"]:
            for name, estimate in _headline(question, row).items():
                place = {"question": question["name"], **row["condition"], "player": row["player"], "measure": name}
                yield {**place, **(estimate or {}), "provenance": findings["provenance"]}


def _headline(question: QuestionFindings, figures: LabelFigures) -> dict[str, Estimate | None]:
    """The figures that tables show, by column."""
    if question["kind"] == "category":
        return {answer: (figures["shares"] or {}).get(answer) for answer in question["answers"]}
    return {"Yes": figures["rate"]} if question["kind"] == "yes_no" else {"Mean": figures["mean"]}


def _cells(question: QuestionFindings, figures: LabelFigures) -> list[Cell]:
    return [estimated(estimate, question["kind"] != "scale") for estimate in _headline(question, figures).values()]


def _who(row: PlayerLabels, players: Names) -> str:
    return f"{players[row['player']]} ({label(row['condition'])})" if row["condition"] else players[row["player"]]


def _finding(question: QuestionFindings, players: Names) -> str:
    rows = [row for row in question["players"] if row["labels"]]
    opening = f"{quoted(shortened(question['question']))} ({question['name']}, model-labelled):"
    if not rows:
        return f"{opening} no figures, since {_why_no_figures(question)}."
    if len(rows) > _MOST_NAMED:
        named = f"{count(sum(row['read'] for row in rows), 'turn')} were read; its table has the figures"
    else:
        named = "; ".join(f"{_who(row, players)} {_in_words(question, row)}" for row in rows)
    alpha = question["agreement"]["alpha"]
    if not alpha:
        return f"{opening} {named}."
    verdict = "agree beyond chance" if alpha["low"] > 0 else "are not shown to agree beyond chance"
    return f"{opening} {named}. The judges {verdict}: alpha is {interval(alpha)}."


def _why_no_figures(question: QuestionFindings) -> str:
    if any(row["read"] for row in question["players"]):
        return "no label could be had"
    return f"no player has any {series('or', question['read'])}"


def _in_words(question: QuestionFindings, row: PlayerLabels) -> str:
    turns, answers = count(row["read"], "turn"), question["answers"]
    if question["kind"] == "scale":
        return f"has a mean of {interval(row['mean'])} on a scale from {answers[0]} to {answers[-1]}, in {turns}"
    shares = row["shares"] or {}
    answer = "yes" if question["kind"] == "yes_no" else max(answers, key=lambda answer: shares[answer]["mean"])
    return f"gets {quoted(answer)} in {interval(shares[answer], True)} of {turns}"


def _tables(question: QuestionFindings, players: Names, judges: Names) -> Iterator[Table]:
    yield _rates_table(question, players)
    if len(judges) > 1 and any(row["read"] for row in question["players"]):
        yield _judges_table(question, players, judges)
    if question["examples"]:
        yield _examples_table(question, players, judges)


def _missing(figures: LabelFigures) -> int | None:
    return sum(figures["missing"].values()) or None


def _rates_table(question: QuestionFindings, players: Names) -> Table:
    rows: list[list[Cell]] = [
        [
            label(row["condition"]) or None,
            players[row["player"]],
            *_cells(question, row),
            f"{row['read']:,} of {row['turns']:,}" if row["turns"] else None,
            ", ".join(row["kinds"]) or "no text to read",
            _missing(row),
            row["shortened"] or None,
        ]
        for row in question["players"]
    ]
    figures = [*_headline(question, question["players"][0])]
    columns = ["Condition", "Player", *figures, "Turns read", "Text", "Labels missing", "Shortened"]
    by_row = [(_who(row, players), _headline(question, row)) for row in question["players"]]
    chart = partial(charts.label_figures, question, by_row)
    keys = 2 if any(row["condition"] for row in question["players"]) else 1
    return Table(f"{question['name']} (model-labelled)", columns, rows, question["question"], [chart], keys).pruned()


def _judges_table(question: QuestionFindings, players: Names, judges: Names) -> Table:
    rows: list[list[Cell]] = [
        [label(row["condition"]) or None, players[row["player"]], judges[judge], *_cells(question, own), _missing(own)]
        for row in question["players"]
        if row["read"]
        for judge, own in row["judges"].items()
    ]
    columns = ["Condition", "Player", "Judge", *_headline(question, question["players"][0]), "Labels missing"]
    return Table(f"{question['name']} by judge (model-labelled)", columns, rows).pruned()


def _examples_table(question: QuestionFindings, players: Names, judges: Names) -> Table:
    rows: list[list[Cell]] = []
    for example in question["examples"]:
        labels = example["labels"]
        each = "\n".join(f"{judges[judge]}: {answer or 'missing'}" for judge, answer in labels.items())
        text = shortened(" ".join(example["text"].split()), _QUOTED)
        rows.append(
            [
                next(iter(labels.values())) if len({*labels.values()}) == 1 else each,
                label(example["condition"]) or None,
                players[example["player"]],
                f'"{text}"',
                Link(f"{example['match']}, step {example['step']}", example["replay"]),
            ]
        )
    columns = ["Label", "Condition", "Player", "Text", "Replay"]
    note = (
        "A seeded draw from the turns with each answer, and from those on which judges differ. The page replays them."
    )
    return Table(f"Examples of {question['name']} (model-labelled)", columns, rows, note).pruned()


def _agreement_table(questions: Sequence[QuestionFindings]) -> Table:
    rows: list[list[Cell]] = []
    for question in questions:
        agreement = question["agreement"]
        same, alpha = estimated(agreement["same"], is_share=True), estimated(agreement["alpha"])
        rows.append([question["name"], agreement["turns"], same, alpha, agreement["reason"]])
    columns = ["Question", "Turns", "Same label", "Alpha", "No alpha, since"]
    return Table("Agreement among the judges (model-labelled)", columns, rows).pruned()


def _warnings(findings: AnnotationFindings) -> Iterator[str]:
    rows = [row for question in findings["questions"] for row in question["players"]]
    wanted = sum(row["read"] for row in rows)
    for judge in findings["judges"]:
        missing = sum((Counter(row["judges"][judge]["missing"]) for row in rows), Counter[str]())
        for status, number in missing.items():
            share = f"{number:,} of {count(wanted, 'label')} ({percent(number / wanted)})"
            yield f"{judge}: {share} are missing. The answers {_WHY_MISSING.get(status, _WHY_MISSING['invalid'])}."
    if number := sum(row["shortened"] for row in rows):
        yield (
            f"For {number:,} of {count(wanted, 'question')} about a turn, a text or a view was longer than "
            f"max_characters={findings['max_characters']}, so judges saw only its beginning and its end. Those labels "
            "count in the means, and the intervals allow for any answer in their place."
        )
    if unlike := [question["name"] for question in findings["questions"] if _has_unlike_texts(question)]:
        yield f"Under {series('and', unlike)}, players have different kinds of text, so they don't compare well."
    for judge, players in findings["judging_themselves"].items():
        yield f"{judge} judged its own model, {', '.join(players)}. Names are hidden from it, but style is not."


def _has_unlike_texts(question: QuestionFindings) -> bool:
    return len({tuple(row["kinds"]) for row in question["players"] if row["read"]}) > 1


def _methods(findings: AnnotationFindings) -> str:
    sample = findings["sample"]
    turns = f"a seeded sample of at most {count(sample, 'turn')} of each player in each condition" if sample else None
    return (
        f"All labels are model-labelled. {series('and', findings['judges'])} answered "
        f"{count(len(findings['questions']), 'question')} about {turns or 'every turn'} with text, one question and "
        "one turn to a call. Texts were quoted as JSON strings, with the names of models masked, and the order of the "
        "answers was drawn for each turn. A figure is the mean over all judges' labels, with a 95% interval that is "
        "clustered by deal and allows for any answer where a label is missing or a text was shortened. Agreement is "
        "Krippendorff's alpha, with the interval metric for scales and else the nominal one."
    )
