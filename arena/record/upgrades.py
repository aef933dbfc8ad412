"""Records of format 1. Reading one leaves its file as it is, and writing to one first makes it format 2."""

import sqlite3

_NEW_COLUMNS = {
    "prompt": "INTEGER REFERENCES prompts",
    "thinking": "BLOB",
    "thinking_tokens": "INTEGER",
    "cached_tokens": "INTEGER",
    "max_tokens": "INTEGER",
}
_PROMPTS = "id INTEGER PRIMARY KEY, parent INTEGER REFERENCES prompts, shared INTEGER NOT NULL, rest BLOB NOT NULL"


def show_as_current(db: sqlite3.Connection, version: int) -> None:
    """For one connection, let a view with today's columns stand in front of the table of calls."""
    if version == 1:
        empty = ", ".join(f"NULL AS {name}" for name in _NEW_COLUMNS)
        db.execute(f"CREATE TEMP VIEW calls AS SELECT rowid, *, {empty} FROM main.calls")


def upgrade(db: sqlite3.Connection) -> None:
    """Bring a record to the current format, in one transaction and without touching a stored row."""
    if db.execute("PRAGMA user_version").fetchone()[0] == 1:
        columns = "".join(f"ALTER TABLE calls ADD COLUMN {name} {kind};" for name, kind in _NEW_COLUMNS.items())
        db.executescript(
            f"BEGIN; CREATE TABLE prompts ({_PROMPTS}); {columns} INSERT INTO notes VALUES ('first_format', '1');"
            "PRAGMA user_version = 2; COMMIT;"
        )
