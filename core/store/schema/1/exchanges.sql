-- Each request to a model, with what came of it. Rows never change, and never hold a key.
CREATE TABLE exchanges (
    id            INTEGER PRIMARY KEY,
    owner         TEXT NOT NULL,    -- the id of a session or a chat
    session       TEXT REFERENCES sessions (id) ON DELETE CASCADE, -- the owner, if it is one
    time          REAL NOT NULL,
    stage         TEXT NOT NULL,
    slot          TEXT NOT NULL,    -- these three tell one question from another
    digest        TEXT NOT NULL,
    turn          INTEGER NOT NULL,
    answered      INTEGER NOT NULL, -- the reply stands for any later asking of that question
    replay_of     INTEGER,          -- the exchange that it was copied from
    model         TEXT NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    estimated     INTEGER NOT NULL, -- the service gave no count
    cost          REAL,             -- NULL without prices
    seconds       REAL NOT NULL,
    error         TEXT,
    reply         TEXT,             -- JSON
    request       TEXT NOT NULL     -- JSON
);
CREATE INDEX exchanges_by_question ON exchanges (owner, slot, turn);
CREATE INDEX exchanges_by_session ON exchanges (session);
