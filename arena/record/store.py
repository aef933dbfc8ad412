"""The SQLite file of a run."""

import contextlib
import errno
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.record import upgrades
from arena.record.calls import REUSED, CallCount, StoredCall, Usage
from arena.record.design import Condition, Lineup
from arena.record.history import StoredMatch
from arena.record.prompts import Prompts

FORMAT = 2
ALL_DEALS = range(2**62)
_APPLICATION = int.from_bytes(b"Nash")
_OUT_OF_REACH = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY)
_CALL_COLUMNS = ", ".join([*StoredCall._fields[:-1], "prompt"])
_LINEUPS = ("lineups", "readings")  # The fields of a condition that hold them.
_DECISION = "lineup = ? AND deal = ? AND branch = ? AND step = ? AND seat = ?"
_RESTED_ON = "AND number >= 0 AND status NOT IN ('too_long', 'unscored') LIMIT 1"


class Reopened(NamedTuple):
    """A match that is to be played on again, with the calls of it that are set aside."""

    lineup: Lineup
    deal: int
    calls: Sequence[StoredCall]


class Record:
    """A run's notes, matches and calls. Each method that writes is one transaction, which a crash can't split."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._ids: dict[str, int] = dict(connection.execute("SELECT key, id FROM lineups"))
        self._prompts = Prompts(connection)

    @staticmethod
    def create(path: Path) -> None:
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.executescript(
                f"PRAGMA journal_mode = OFF; PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT};"
                f"BEGIN; {Path(__file__).with_name('schema.sql').read_text(encoding='utf-8')} COMMIT;"
            )

    @classmethod
    @contextlib.contextmanager
    def reading(cls, path: Path) -> Iterator["Record"]:
        """Open and check a file without changing it. All reads see one moment, even while a run writes."""
        try:
            with contextlib.closing(_connect(path, "ro")) as db:
                db.execute("BEGIN")
                if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                    raise sqlite3.DatabaseError("it is not a record of Nash Arena")
                if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                    raise InputError(
                        f"{path} has format {version}, newer than this release's {FORMAT}; upgrade Nash Arena"
                    )
                if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(verdict.splitlines()[-1])
                upgrades.show_as_current(db, version)
                yield cls(db)
        except (sqlite3.DatabaseError, zlib.error, json.JSONDecodeError) as error:
            if out_of_room(error):
                raise
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUT_OF_REACH:
                raise InputError(
                    f"can't open {path} ({error}); check that it is still there, that you may read it and write to its "
                    "folder, and that no other program holds it"
                ) from None
            raise InputError(
                f"{path} is damaged ({error}) and was left as it is; restore it, or use another out"
            ) from None

    @classmethod
    @contextlib.contextmanager
    def writing(cls, path: Path) -> Iterator["Record"]:
        with contextlib.closing(_connect(path, "rw")) as db:
            # A commit then survives the death of the process without waiting for the disk.
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            try:
                upgrades.upgrade(db)
                yield cls(db)
            finally:
                with contextlib.suppress(sqlite3.OperationalError):  # A reader or a full disk; the log stays.
                    db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")

    def note(self, key: str, default: Any = None) -> Any:
        """The JSON value that is stored under a key."""
        row = self._db.execute("SELECT value FROM notes WHERE key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else default

    @property
    def began_in_format_1(self) -> bool:
        return bool(self.note("first_format", self._db.execute("PRAGMA user_version").fetchone()[0]) == 1)

    def set_design(self, conditions: Sequence[Condition], **notes: object) -> None:
        """Store the conditions of the run, along with some notes."""
        self.enlist(lineup for condition in conditions for lineup, _ in condition.called)
        stored = []
        for condition in conditions:
            fields = {key: getattr(condition, key) for key in condition.__dataclass_fields__}
            stored.append(fields | {key: [*map(vars, fields[key])] for key in _LINEUPS})
        self.set_notes(**notes, conditions=stored)

    def set_notes(self, **notes: object) -> None:
        rows = [(key, json.dumps(value)) for key, value in notes.items()]
        with self._db:
            self._db.executemany("REPLACE INTO notes VALUES (?, ?)", rows)

    def enlist(self, lineups: Iterable[Lineup]) -> None:
        """Make room for the matches and calls of these lineups."""
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO lineups (key) VALUES (?)", [[lineup.key] for lineup in lineups])
        self._ids = dict(self._db.execute("SELECT key, id FROM lineups"))

    def conditions(self) -> Iterator[Condition]:
        for stored in self.note("conditions", []):
            lineups = {
                key: [Lineup(lineup["key"], tuple(lineup["players"])) for lineup in stored.get(key, ())]
                for key in _LINEUPS
            }
            yield Condition(**{**stored, **lineups})

    def add_results(self, lineup: Lineup, results: Iterable[StoredMatch]) -> None:
        query = f"REPLACE INTO matches VALUES ({self._ids[lineup.key]:d}, ?, ?, ?, ?, ?, ?, ?)"
        with self._db:
            self._db.executemany(query, results)

    def results(self, lineup: Lineup, deals: range) -> Iterator[StoredMatch]:
        rows = self._select(", ".join(StoredMatch._fields), "matches", lineup, deals, "ORDER BY deal")
        return map(StoredMatch._make, rows)

    def played(self, lineup: Lineup, deals: range) -> set[int]:
        return {deal for (deal,) in self._select("deal", "matches", lineup, deals)}

    def count_played(self, lineup: Lineup, deals: range) -> int:
        return int(self._select("count(*)", "matches", lineup, deals).fetchone()[0])

    def count_all_played(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM matches").fetchone()[0])

    def first_played(self, most: int) -> list[tuple[str, int]]:
        """The first matches in the order of deals, each as its lineup's key and its deal."""
        query = "SELECT key, deal FROM lineups JOIN matches ON lineup = id WHERE deal < ? ORDER BY deal, key LIMIT ?"
        return self._db.execute(query, [most, most]).fetchall()

    def first_called(self, statuses: Sequence[str], most: int) -> list[tuple[str, int, bool]]:
        """Like `first_played` for the matches that have calls, with whether any call has one of these statuses."""
        marked = f"max(status IN ({', '.join('?' * len(statuses))}))"
        query = f"SELECT key, deal, {marked} FROM calls JOIN lineups ON lineup = id GROUP BY lineup, deal"
        return self._db.execute(f"{query} ORDER BY deal, key LIMIT ?", [*statuses, most]).fetchall()

    def has_play(self, lineup: Lineup) -> bool:
        """Whether a match of the lineup is stored, or a reply that a match rests on."""
        replies = self._select("1", "calls", lineup, ALL_DEALS, _RESTED_ON)
        return bool(replies.fetchone() or self._select("1", "matches", lineup, ALL_DEALS, "LIMIT 1").fetchone())

    def set_aside_dead_ends(self, statuses: Sequence[str]) -> None:
        """Set aside the last calls of decisions that these statuses left open, so that they are asked again."""
        listed = ", ".join("?" * len(statuses))
        query = (
            f"SELECT lineup, deal, branch, step, seat, number FROM calls WHERE number >= 0 AND status IN ({listed}) "
            "AND NOT EXISTS (SELECT 1 FROM calls AS later WHERE (lineup, deal, branch, step, seat) "
            "= (calls.lineup, calls.deal, calls.branch, calls.step, calls.seat) "
            f"AND later.number > calls.number AND later.status NOT IN ({listed})) ORDER BY number"
        )
        with self._db:
            self._set_aside(self._db.execute(query, [*statuses] * 2).fetchall())

    def reopen(self, lineup: Lineup, deal: int, calls: Iterable[StoredCall]) -> None:
        """Forget how a match ended, and set some of its calls aside, so that it is played again from there."""
        with self._db:
            self._db.execute("DELETE FROM matches WHERE lineup = ? AND deal = ?", [self._ids[lineup.key], deal])
            self._set_aside((self._ids[lineup.key], deal, *call.decision, call.number) for call in calls)

    def _set_aside(self, places: Iterable[Sequence[int]]) -> None:
        for *decision, number in places:
            query = f"UPDATE calls SET number = ? WHERE {_DECISION} AND number = ?"
            self._db.execute(query, [self._number_aside(decision), *decision, number])

    def _number_aside(self, decision: Sequence[int]) -> int:
        """The number for the next call of a decision that is set aside. These count down from -1."""
        (lowest,) = self._db.execute(f"SELECT min(number) FROM calls WHERE {_DECISION}", decision).fetchone()
        return min(lowest or 0, 0) - 1

    def calls(self, lineup: Lineup, deals: range) -> Iterator[StoredCall]:
        """The calls that play rests on, in order."""
        return (call for call in self.all_calls(lineup, deals) if call.number >= 0)

    def all_calls(self, lineup: Lineup, deals: range) -> Iterator[StoredCall]:
        """The calls in order, including those that were set aside, which come first in their decision."""
        order = "ORDER BY deal, branch, step, seat, number >= 0, abs(number)"
        return map(self._unpacked, self._select(_CALL_COLUMNS, "calls", lineup, deals, order))

    def decisions(self, lineup: Lineup) -> list[tuple[int, int, str]]:
        """The deal and the step of each decision that has a call, with the purpose of its first."""
        return self._select("deal, step, purpose", "calls", lineup, ALL_DEALS, "AND number = 0").fetchall()

    def latest_calls(self, model: str, most: int) -> list[StoredCall]:
        """A model's last calls whose tokens are known, oldest first."""
        query = f"SELECT {_CALL_COLUMNS} FROM calls WHERE model = ? AND input_tokens ORDER BY rowid DESC LIMIT ?"
        return [*map(self._unpacked, reversed(self._db.execute(query, [model, most]).fetchall()))]

    def _unpacked(self, row: Sequence[Any]) -> StoredCall:
        *fields, prompt = row
        stored = dict(zip(StoredCall._fields, fields, strict=False))
        if prompt is None:
            return StoredCall(**stored, is_format_1=True)
        stored["thinking"] = stored["thinking"] and zlib.decompress(stored["thinking"]).decode()
        stored["messages"] = self._prompts.text(prompt)
        return StoredCall(**stored)

    def deals_cut_off(self, lineup: Lineup) -> list[int]:
        """The deals that rest on a reply which reached its limit of tokens."""
        rest = "AND number >= 0 AND finish = 'cut_off' AND status != 'ok' ORDER BY deal"
        return [deal for (deal,) in self._select("DISTINCT deal", "calls", lineup, ALL_DEALS, rest)]

    def count_calls(self, lineup: Lineup, deals: range) -> list[CallCount]:
        tokens = ", ".join(f"total({kind}_tokens)" for kind in ("input", "output", "thinking", "cached"))
        after_thought = "total(probabilities IS NOT NULL AND (thinking IS NOT NULL OR thinking_tokens))"
        sums = f"count(*), count(*) - count(usd), total(usd), {tokens}, total(number < 0), {after_thought}"
        rows = self._select(f"seat, status, version, {sums}", "calls", lineup, deals, "GROUP BY 1, 2, 3")
        return list(map(CallCount._make, rows))

    def usage(self) -> dict[str, Usage]:
        """What each model's calls have taken, as far as their tokens are known."""
        query = "SELECT model, count(*), ifnull(max(output_tokens), 0), ifnull(max(usd), 0) FROM calls"
        return {model: Usage(*row) for model, *row in self._db.execute(f"{query} WHERE input_tokens GROUP BY model")}

    def reserve(self, usd: float) -> int:
        """Note a call before it is sent, so that it counts against the budget even if the process dies."""
        with self._db:
            return self._db.execute("INSERT INTO unsettled (calls, usd) VALUES (1, ?)", [usd]).lastrowid or 0

    def release(self, reservation: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM unsettled WHERE id = ?", [reservation])

    def add_call(self, lineup: Lineup, call: StoredCall, reservation: int | None) -> None:
        """Store a call, and settle its reservation. A `number` below 0 sets the call aside at once."""
        decision = [self._ids[lineup.key], call.deal, *call.decision]
        with self._prompts.forgotten_on_error(), self._db:
            prompt = self._prompts.add(call.messages, (lineup.key, call.seat), call.deal)
            number = call.number if call.number >= 0 else self._number_aside(decision)
            thinking = call.thinking and zlib.compress(call.thinking.encode())
            *fields, _ = (call._asdict() | {"number": number, "messages": "", "thinking": thinking}).values()
            values = [decision[0], *fields, prompt]
            self._db.execute(f"INSERT INTO calls (lineup, {_CALL_COLUMNS}) VALUES (?{', ?' * len(call)})", values)
            if reservation and call.usd is None:
                self._db.execute("UPDATE unsettled SET calls = 0 WHERE id = ? AND usd > 0", [reservation])
            if reservation:
                self._db.execute("DELETE FROM unsettled WHERE id = ? AND calls = 1", [reservation])

    def spent(self) -> tuple[int, float]:
        """The most calls and dollars that the run can have used."""
        calls, usd = self._db.execute("SELECT count(*), total(usd) FROM calls WHERE purpose != ?", [REUSED]).fetchone()
        more_calls, more_usd = self._db.execute("SELECT total(calls), total(usd) FROM unsettled").fetchone()
        return calls + int(more_calls), usd + more_usd

    def _select(self, columns: str, table: str, lineup: Lineup, deals: range, rest: str = "") -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM {table} WHERE lineup = ? AND deal >= ? AND deal < ? {rest}"
        return self._db.execute(query, [self._ids.get(lineup.key), deals.start, deals.stop])


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True, check_same_thread=False)


def out_of_room(error: BaseException) -> bool:
    """Whether an error comes from a disk that is full or failing."""
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
