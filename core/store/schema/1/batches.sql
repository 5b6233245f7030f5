-- One run of `tenon batch`.
CREATE TABLE batches (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    targets_key TEXT NOT NULL,    -- a hash of the targets and where their tests go
    created     REAL NOT NULL,
    finished    INTEGER NOT NULL DEFAULT 0,
    options     TEXT NOT NULL     -- JSON: the working folder, and the flags
);

CREATE TABLE batch_targets (
    batch       INTEGER NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    position    INTEGER NOT NULL, -- from 0
    target      TEXT NOT NULL,    -- as typed
    test_file   TEXT,
    state       TEXT NOT NULL,    -- waiting, running, done or error
    runner      INTEGER,          -- who has it while it is running
    on_cluster  INTEGER NOT NULL DEFAULT 0, -- it belongs to the job array that is out
    session     TEXT,             -- no reference: a session may be cleared on its own
    summary     TEXT,             -- JSON, once it is done or has met an error
    PRIMARY KEY (batch, position)
);
CREATE INDEX batch_targets_by_state ON batch_targets (batch, state, position);
