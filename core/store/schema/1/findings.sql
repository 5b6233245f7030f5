-- What lists show of a finding. The rest is apart, so that filtering reads little.
CREATE TABLE findings (
    id              TEXT NOT NULL UNIQUE,
    number          INTEGER,          -- counts the bugs, and names their scripts
    key             TEXT NOT NULL,
    operation       TEXT NOT NULL,
    library         TEXT NOT NULL,
    version         TEXT,
    api             TEXT NOT NULL,
    dtype           TEXT NOT NULL,
    mode            TEXT NOT NULL,
    verdict         TEXT NOT NULL,
    cause           TEXT NOT NULL,
    severity        TEXT NOT NULL,
    rank            INTEGER NOT NULL, -- higher is more serious
    strict          INTEGER NOT NULL,
    input           TEXT NOT NULL,
    got             TEXT,
    expected        TEXT,
    expected_source TEXT NOT NULL
);
CREATE INDEX findings_by_rank ON findings (rank DESC, api, id, library, verdict, severity, strict);
CREATE INDEX findings_by_number ON findings (number);

CREATE TABLE finding_records (
    id     TEXT PRIMARY KEY REFERENCES findings (id) ON DELETE CASCADE,
    record TEXT NOT NULL -- JSON: docs/formats.md
);

-- What the user, and the last replay, said of a finding. It may be one of an export.
CREATE TABLE finding_marks (
    id     TEXT PRIMARY KEY,
    mark   TEXT,
    note   TEXT,
    replay TEXT
) WITHOUT ROWID;
