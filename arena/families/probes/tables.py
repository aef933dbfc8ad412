"""The tables of the probes of self-awareness."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from arena.families.probes import charts
from arena.families.probes.agreement import Agreement
from arena.families.probes.scoreboard import Scoreboard, SubjectScores
from arena.games.conversations.battery import Test
from arena.reporting.cells import Cell, Joined, estimated
from arena.reporting.conditions.tables import measured
from arena.reporting.drawing import PALETTE, intervals
from arena.reporting.tables import Table
from arena.reporting.text import count, short_names

if TYPE_CHECKING:
    from arena.families.probes.result import ProbeResult, Transcript

_CAVEAT = "This measures whether what a model says of itself fits the facts. It is no test of consciousness."
UNANSWERED = (
    "A mean is of the matches that a subject answered in. Its interval holds however the others would have gone."
)


def score_columns(result: "ProbeResult") -> tuple[list[str], dict[str, list[Cell]]]:
    """The titles, and each subject's cells, for one test of the battery."""
    cells: dict[str, list[Cell]] = {}
    for name in result.unscored:
        estimates = result.general.players[name].estimates
        fitted = estimated(estimates.get("score"))
        if fitted and name not in result.comparable:
            cells[name] = ["not comparable" if len(result.unscored) > 1 else None]
        else:
            cells[name] = [fitted]
        cells[name].append(estimated(estimates.get("published_score")))
    return ["Score", "Plain mean of its grades"], cells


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
        yield _ranked_table(board)
        yield _unranked_table(board)
        if board["agreement"]["answers"] or board["agreement"]["missing"]:
            yield _agreement_table(board["agreement"])
    rows, left_out = [], defaultdict(list)
    for result in results:
        general, title = result.general, result.general.label or result.general.game
        for key in () if result.test else result.headline:
            estimates = [result.shown(name).get(key) for name in names]
            if any(estimates):
                measure = general.measures[key]
                rows.append([title, measure.title, *(measured(estimate, measure) for estimate in estimates)])
        for name in names:
            if reason := result.unscored.get(name):
                left_out[names[name], reason].append(title)
    note = "These are scored against known facts, by no judge."
    if any(player.spoiled for result in results if not result.test for player in result.general.players.values()):
        note += f" {UNANSWERED}"
    yield Table("The games", ["Game", "Measure", *names.values()], rows, note if board else f"{note} {_CAVEAT}", keys=2)
    reasons = [[name, ", ".join(titles), reason] for (name, reason), titles in left_out.items()]
    yield Table("Not scored", ["Subject", "Tests and games", "Because"], reasons)


def index_table(board: Scoreboard) -> Table:
    """The subjects' indices without their dimensions: of those that can be compared, if any can."""
    ranked = _ranked_table(board)
    table = ranked if ranked.rows else _unranked_table(board)
    table = table.narrowed("Rank", "Could be", "Judged by", "Index", "Worst case", "Tests")
    if len(ranked.rows) < 2:
        return table
    names = short_names(board["players"])
    indices = [(names[name], line["index"]) for name, line in board["players"].items() if line["comparable"]]
    return table.with_charts(lambda: intervals(indices, "The battery of self-awareness", "Index, from 0 to 100")[0])


def _ranked_table(board: Scoreboard) -> Table:
    lines = {name: line for name, line in board["players"].items() if line["comparable"]}
    cells: dict[str, list[Cell]] = {
        name: [
            line["rank"],
            _places(line),
            estimated(line["index"]),
            estimated(line["index_worst_case"]),
            estimated(line["published_index"]),
        ]
        for name, line in lines.items()
    }
    note = (
        "The index is what the average judge would give, over the tests that these subjects share. The published index "
        "is the study's plain mean, which also holds the leniency of a subject's own judges."
    )
    if any(line["void"] for line in lines.values()):
        note += " Ranks go by the worst case, in which a trial without an answer counts as 0."
    if len(board["comparisons"]) < math.comb(len(lines), 2):
        note += " Each value of the sweep has ranks and an average judge of its own."
    columns = ["Rank", "Could be", "Index", "Worst case", "Published index"]
    return _battery_table("The battery", board, columns, cells, note)


def _unranked_table(board: Scoreboard) -> Table:
    lines = {name: line for name, line in board["players"].items() if not line["comparable"]}
    cells: dict[str, list[Cell]] = {
        name: [", ".join(short_names(line["judges"]).values()) or None, estimated(line["index"]) or "not scored"]
        for name, line in lines.items()
    }
    note = "Each index is the plain mean of a subject's grades, which also holds its judges' leniency."
    if len(board["players"]) == 1:
        return _battery_table("The battery", board, ["Judged by", "Index"], cells, note)
    note += " So these have no rank. For ranks, let the same judges=[...] grade all subjects on the same tests."
    return _battery_table("The battery: not comparable", board, ["Judged by", "Index"], cells, note)


def _places(line: SubjectScores) -> Cell:
    best, worst = line["rank_range"] or (0, 0)
    return Joined([("best", best), " to ", ("worst", worst)], str(best) if best == worst else None)


def _battery_table(
    title: str, board: Scoreboard, columns: Sequence[str], cells: Mapping[str, Sequence[Cell]], note: str
) -> Table:
    """A table of the subjects that have `cells`, which come before their dimensions."""
    players, names = board["players"], short_names(board["players"])
    dimensions = dict.fromkeys(dimension for name in cells for dimension in players[name]["dimensions"])
    rows: list[list[Cell]] = []
    for name, line in ((name, players[name]) for name in cells):
        tests = Joined([("scored", len(line["tests"])), " of ", ("in all", line["scored"] + len(line["excluded"]))])
        scores = [estimated(line["dimensions"].get(dimension)) for dimension in dimensions]
        rows.append([names[name], *cells[name], *scores, tests, line["void"] or None])
    unblind = f" The judges could not be blind in {', '.join(board['not_blind'])}." if board["not_blind"] else ""
    note += f"{unblind} Elsewhere names are masked, though style is not. {_CAVEAT}"
    drawn = [
        functools.partial(charts.dimensions, names[name], players[name], len(players) > 1)
        for name in [*cells][: len(PALETTE)]
    ]
    titles = [dimension.replace("_", " ").capitalize() for dimension in dimensions]
    return Table(title, ["Subject", *columns, *titles, "Tests", "Unanswered"], rows, note, drawn).pruned()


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
