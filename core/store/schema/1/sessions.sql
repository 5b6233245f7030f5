-- One run of the seven stages on one target.
CREATE TABLE sessions (
    id          TEXT PRIMARY KEY,
    target      TEXT NOT NULL,    -- as typed
    target_key  TEXT NOT NULL,    -- the same for every spelling of a target
    created     REAL NOT NULL,
    updated     REAL NOT NULL,
    head        INTEGER NOT NULL, -- the revision that the session stands on
    options     TEXT NOT NULL,    -- JSON: what going back does not undo
    summary     TEXT NOT NULL     -- JSON: the head's figures, so that lists need no other table
);
CREATE INDEX sessions_by_target ON sessions (target_key, created);

-- A tree of states. Each row is also the decision that led to it. Rows never change.
CREATE TABLE session_revisions (
    session     TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    number      INTEGER NOT NULL,
    parent      INTEGER NOT NULL, -- 0 for the first
    time        REAL NOT NULL,
    stage       TEXT,
    epoch       INTEGER NOT NULL,
    author      TEXT NOT NULL,
    action      TEXT NOT NULL,
    reason      TEXT NOT NULL,
    note        TEXT,             -- words for the model at that stage
    state       TEXT NOT NULL,    -- JSON
    manifest    TEXT NOT NULL,    -- JSON: for each artifact, the revision that wrote it
    PRIMARY KEY (session, number)
);

CREATE TABLE session_artifacts (
    session     TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    name        TEXT NOT NULL,
    revision    INTEGER NOT NULL,
    text        TEXT NOT NULL,
    PRIMARY KEY (session, name, revision)
);

-- What happened without changing the state: starts, warnings, interruptions.
CREATE TABLE session_events (
    id          INTEGER PRIMARY KEY,
    session     TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    time        REAL NOT NULL,
    type        TEXT NOT NULL,
    text        TEXT NOT NULL
);
CREATE INDEX session_events_by_session ON session_events (session);
