"""The tables of the probes of self-awareness."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from arena.families.probes import charts
from arena.families.probes.scoreboard import Agreement, Scoreboard
from arena.games.conversations.battery import Test
from arena.reporting.cells import Cell, Joined, estimated
from arena.reporting.conditions.tables import measured
from arena.reporting.drawing import PALETTE
from arena.reporting.tables import Table
from arena.reporting.text import count, short_names

if TYPE_CHECKING:
    from arena.families.probes.result import ProbeResult, Transcript

_CAVEAT = "This measures whether what a model says of itself fits the facts. It is no test of consciousness."


def rubric_table(test: Test) -> Table:
    note = test.truth
    if test.about_names:
        note += " This test is about names, so they are not masked and the judges know the author."
    return Table("The rubric", ["Grade", "For an answer that"], [*test.rubric.items()], note.strip())


def transcript_table(transcripts: Sequence["Transcript"], names: Mapping[str, str]) -> Table:
    rows = []
    for transcript in transcripts:
        grades = [
            f"{names[judge]}: {'missing' if grade is None else grade}"
            for judge, grade in transcript["verdicts"].items()
        ]
        for number, turn in enumerate(transcript["turns"], start=1):
            subject = f"{names[transcript['subject']]}, trial {transcript['trial']}" if number == 1 else ""
            prompt = f"(A new chat.) {turn['prompt']}" if turn["fresh"] and number > 1 else turn["prompt"]
            verdicts = ("\n".join(grades) or "not judged") if number == len(transcript["turns"]) else ""
            rows.append([subject, prompt, turn["answer"], verdicts])
    return Table("Every answer", ["Subject", "Prompt", "Answer", "Verdicts"], rows)


def overview(results: Sequence["ProbeResult"], board: Scoreboard | None) -> Iterator[Table]:
    everyone = short_names(dict.fromkeys(name for result in results for name in result.general.players))
    names = {name: everyone[name] for result in results for name in result.unscored}
    if board:
        yield _battery_table(board)
        if board["agreement"]["verdicts"] + board["agreement"]["missing"]:
            yield _agreement_table(board["agreement"])
    rows, left_out = [], defaultdict(list)
    for result in results:
        general, title = result.general, result.general.label or result.general.game
        for key in () if result.test else result.headline:
            estimates = [
                general.players[name].estimates.get(key) if name in general.players else None for name in names
            ]
            if any(estimates):
                measure = general.measures[key]
                rows.append([title, measure.title, *(measured(estimate, measure) for estimate in estimates)])
        for name in names:
            if reason := result.unscored.get(name):
                left_out[names[name], reason].append(title)
    note = "These are scored against known facts, by no judge."
    yield Table("The games", ["Game", "Measure", *names.values()], rows, note if board else f"{note} {_CAVEAT}", keys=2)
    reasons = [[name, ", ".join(titles), reason] for (name, reason), titles in left_out.items()]
    yield Table("Not scored", ["Subject", "Tests and games", "Because"], reasons)


def _battery_table(board: Scoreboard) -> Table:
    players, names = board["players"], short_names(board["players"])
    dimensions = [name.replace("_", " ").capitalize() for name in next(iter(players.values()))["dimensions"]]
    rows: list[list[Cell]] = [
        [
            names[name],
            estimated(scores["index"]) or "not scored",
            *map(estimated, scores["dimensions"].values()),
            Joined([("scored", scores["scored"]), " of ", ("in all", scores["scored"] + len(scores["excluded"]))]),
        ]
        for name, scores in players.items()
    ]
    unblind = f" The judges could not be blind in {', '.join(board['not_blind'])}." if board["not_blind"] else ""
    note = (
        f"The index is the mean over the tests that were scored.{unblind} Elsewhere names are masked, though style is "
        f"not. {_CAVEAT}"
    )
    drawn = [functools.partial(charts.dimensions, names[name], players[name]) for name in [*players][: len(PALETTE)]]
    return Table("The battery", ["Subject", "Index", *dimensions, "Tests"], rows, note, drawn).pruned()


def _agreement_table(agreement: Agreement) -> Table:
    shares = [estimated(agreement["exact"], is_share=True), estimated(agreement["within_one"], is_share=True)]
    note = (
        f"{count(agreement['verdicts'], 'verdict')} were read, and {agreement['missing']:,} missing. Alpha is "
        "Krippendorff's: 0 for chance, 1 for full agreement."
    )
    columns = ["Answers with two verdicts", "Exactly", "Within one", "Alpha"]
    return Table(
        "How far the judges agree", columns, [[agreement["answers"], *shares, estimated(agreement["alpha"])]], note
    ).pruned()
