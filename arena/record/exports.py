"""A record as flat tables, in an order that doesn't depend on how the run was carried out."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Final, TypedDict

from arena.common.errors import InputError, require_extra, unknown
from arena.record.design import Condition, Lineup
from arena.record.history import decode, payoffs_of
from arena.record.outputs import saving
from arena.record.store import Record
from arena.record.stored_formats import history_of, played_moves

MODEL_LABELLED: Final = "model-labelled"

# Each table's columns. In CSV and Parquet, `object` columns hold text, with JSON for anything that isn't.
COLUMNS: dict[str, dict[str, type]] = {
    "matches": {
        "match": str, "game": str, "condition": object, "deal": int, "players": object, "payoffs": object,
        "status": str, "rounds": int, "faults": object, "learning": object, "deviations": object,
        "roles": object, "measures": object, "details": object, "lessons": object, "personas": object,
    },
    "moves": {
        "match": str, "round": int, "step": int, "seat": int, "player": str, "move": object, "shown": object,
        "played": object, "probabilities": object, "legal_mass": float, "source": str, "notes": object,
    },
    "calls": {
        "match": str, "branch": int, "step": int, "seat": int, "player": str, "model": str, "version": str,
        "purpose": str,
        "messages": object, "reply": str, "options": object, "probabilities": object, "unseen": object,
        "tool_use": object, "given": object, "numbers": object,
        "status": str, "input_tokens": int, "output_tokens": int, "usd": float, "seconds": float,
        "thinking": str, "thinking_tokens": int, "cached_tokens": int, "max_tokens": int, "set_aside": bool,
    },
    "labels": {
        "question": str, "match": str, "condition": object, "deal": int, "round": int, "step": int, "seat": int,
        "player": str, "role": str, "judge": str, "label": str, "status": str, "provenance": str, "kinds": object,
        "shortened": bool, "text": str,
    },
}  # fmt: skip


class LabelledTurn(TypedDict):
    """One question about one turn, as an annotation keeps it under the note `labels`."""

    question: str
    match: str
    condition: Mapping[str, object]
    deal: int
    round: int | None
    step: int
    seat: int
    player: str
    role: str | None
    kinds: Sequence[str]
    text: str
    shortened: bool
    provenance: str
    judgements: Sequence[Mapping[str, str | None]]  # The `judge`, `label` and `status` of each row of the export.


def rows(record: Record, table: str) -> Iterator[dict[str, Any]]:
    """The rows of a table, each with all of its `COLUMNS`."""
    for row in _labels(record) if table == "labels" else _by_lineup(record, table):
        yield {column: row.get(column) for column in COLUMNS[table]}


def check_table(table: str) -> None:
    if table not in COLUMNS:
        raise unknown("table", table, COLUMNS)


def _by_lineup(record: Record, table: str) -> Iterator[Mapping[str, object]]:
    read = {"matches": _matches, "moves": _moves, "calls": _calls}[table]
    for condition in record.conditions():
        for lineup, deals in condition.called:
            yield from read(record, condition, lineup, deals)


def _labels(record: Record) -> Iterator[Mapping[str, object]]:
    turns: list[LabelledTurn] | None = record.note("labels") if record.note("finished") else None
    if turns is None:
        raise InputError("only a finished annotation has labels; name the folder that arena annotate made")
    return ({**turn, **judgement} for turn in turns for judgement in turn["judgements"])


def _matches(record: Record, condition: Condition, lineup: Lineup, deals: range) -> Iterator[Mapping[str, object]]:
    for result in record.results(lineup, deals):
        yield result._asdict() | {
            "match": lineup.match(result.deal),
            "game": condition.game["name"],
            "condition": condition.label,
            "players": list(lineup.players),
            "payoffs": payoffs_of(result),
            "faults": json.loads(result.faults or "null"),
            **({} if result.packed else decode(result.history).get("study", {})),
        }


def _moves(record: Record, condition: Condition, lineup: Lineup, deals: range) -> Iterator[Mapping[str, object]]:
    for result in record.results(lineup, deals):
        match = lineup.match(result.deal)
        for move, played in played_moves(history_of(result, condition), condition):
            yield {**move, "match": match, "player": lineup.players[move["seat"]], "played": played}


def _calls(record: Record, condition: Condition, lineup: Lineup, deals: range) -> Iterator[Mapping[str, object]]:
    for call in record.all_calls(lineup, deals):
        nested = {
            key: json.loads(getattr(call, key) or "null")
            for key in ("messages", "options", "probabilities", "unseen", "tool_use", "given", "numbers")
        }
        derived = {"match": lineup.match(call.deal), "player": lineup.name(call.seat), "set_aside": call.number < 0}
        yield call._asdict() | nested | derived


def write(table: str, content: Iterable[Mapping[str, object]], path: Path, force: bool) -> None:
    """Save a table's rows in the format that the file's suffix names."""
    writers = {".jsonl": _write_lines, ".csv": _write_csv, ".parquet": _write_parquet}
    if path.suffix.lower() not in writers:
        raise InputError(f"can't tell the format of {path}; end its name with {', '.join(writers)}")
    if path.suffix.lower() == ".parquet":
        require_extra("parquet", "writing Parquet", "pyarrow")
    with saving(path, force) as partial:
        writers[path.suffix.lower()](COLUMNS[table], content, partial)


def _write_lines(columns: dict[str, type], content: Iterable[Mapping[str, object]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row) + "\n" for row in content)


def _write_csv(columns: dict[str, type], content: Iterable[Mapping[str, object]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        for row in content:
            writer.writerow(inert(value) if isinstance(value, str) else _text(value) for value in row.values())


def _write_parquet(columns: dict[str, type], content: Iterable[Mapping[str, object]], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    schema = pa.schema([(name, types.get(kind, pa.string())) for name, kind in columns.items()])
    flat = (
        {name: row[name] if kind in types else _text(row[name]) for name, kind in columns.items()} for row in content
    )
    with pq.ParquetWriter(path, schema) as writer:
        while batch := list(itertools.islice(flat, 10_000)):
            writer.write_table(pa.Table.from_pylist(batch, schema))


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def inert(text: str) -> str:
    """A text that is safe in a spreadsheet's cell: one that would be run as a formula gets an apostrophe first."""
    return "'" + text if re.match(r"\s*[=+@-]|[\t\r]", text) and not re.fullmatch(r"[-+]?[\d.]+", text) else text
