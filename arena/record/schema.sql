-- The format of run.sqlite. Its version is SQLite's user_version; docs/reference/runs.md describes it.

CREATE TABLE notes (      -- Facts about the whole run, as JSON.
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE lineups (    -- Every seating that has ever been planned.
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE
);

CREATE TABLE matches (
    lineup INTEGER NOT NULL REFERENCES lineups,
    deal INTEGER NOT NULL,
    status TEXT NOT NULL,
    faults TEXT,
    payoffs BLOB,
    rounds INTEGER NOT NULL,
    packed INTEGER NOT NULL,
    history BLOB NOT NULL,
    PRIMARY KEY (lineup, deal)
);

CREATE TABLE calls (      -- A reply belongs to one decision of one match.
    lineup INTEGER NOT NULL REFERENCES lineups,
    deal INTEGER NOT NULL,
    branch INTEGER NOT NULL,  -- 0 for the match itself, and else a fork of it.
    step INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    number INTEGER NOT NULL,  -- Of the decision's calls, from 0. Below 0 for one that was set aside and asked again.
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    status TEXT NOT NULL,
    finish TEXT NOT NULL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    usd REAL,
    seconds REAL NOT NULL,
    version TEXT,
    options TEXT,
    probabilities TEXT,
    unseen TEXT,
    tool_use TEXT,
    given TEXT,               -- What else a reading rests on, such as the texts that it scores.
    numbers TEXT,             -- What it gave.
    reply TEXT NOT NULL,
    messages TEXT NOT NULL,   -- Empty if the call has a prompt. Those that format 1 stored have none.
    prompt INTEGER REFERENCES prompts,
    thinking BLOB,            -- Packed by zlib.
    thinking_tokens INTEGER,
    cached_tokens INTEGER,
    max_tokens INTEGER,
    PRIMARY KEY (lineup, deal, branch, step, seat, number)
);

CREATE TABLE prompts (    -- Messages as JSON, each as what it adds to an earlier one. See prompts.py.
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES prompts,
    shared INTEGER NOT NULL,  -- How many characters it takes from the start of its parent.
    rest BLOB NOT NULL        -- Packed by zlib, with the rest of the parent as its dictionary.
);

CREATE TABLE unsettled (  -- Calls that were sent, and may have been charged for, but have no stored cost.
    id INTEGER PRIMARY KEY,
    calls INTEGER NOT NULL,  -- 0 once the reply is stored.
    usd REAL NOT NULL        -- The most that it can have cost.
);
