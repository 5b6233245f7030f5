-- Findings get a kind, and those of other kinds lack the columns of a differential one.
-- The old tables go last, since dropping `findings` would empty what refers to it.
ALTER TABLE finding_records RENAME TO old_records;
ALTER TABLE findings RENAME TO old_findings;
DROP INDEX findings_by_rank;
DROP INDEX findings_by_number;

-- What lists show of a finding. The rest is apart, so that filtering reads little.
CREATE TABLE findings (
    id              TEXT NOT NULL UNIQUE,
    number          INTEGER,          -- counts those with a script, and names it
    kind            TEXT NOT NULL DEFAULT 'differential',
    api             TEXT NOT NULL,
    verdict         TEXT NOT NULL,
    cause           TEXT,
    severity        TEXT NOT NULL,
    rank            INTEGER NOT NULL, -- higher is more serious
    input           TEXT,
    got             TEXT,
    expected        TEXT,
    -- Of a law or a change.
    law             TEXT,
    promised_by     TEXT,
    -- Of a differential finding.
    key             TEXT,
    operation       TEXT,
    library         TEXT,
    version         TEXT,
    dtype           TEXT,
    mode            TEXT,
    strict          INTEGER NOT NULL,
    expected_source TEXT
);
CREATE INDEX findings_by_rank
    ON findings (rank DESC, api, id, kind, library, verdict, severity, strict);
CREATE INDEX findings_by_number ON findings (number);

CREATE TABLE finding_records (
    id     TEXT PRIMARY KEY REFERENCES findings (id) ON DELETE CASCADE,
    record TEXT NOT NULL -- JSON: docs/formats.md
);

INSERT INTO findings (id, number, key, operation, library, version, api, dtype, mode, verdict,
                      cause, severity, rank, strict, input, got, expected, expected_source)
    SELECT * FROM old_findings;
INSERT INTO finding_records SELECT * FROM old_records;
DROP TABLE old_records;
DROP TABLE old_findings;

-- Sessions of format 1 whose suspected bugs have yet to become findings. That takes more than SQL.
CREATE TABLE unread_sessions (
    id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE
) WITHOUT ROWID;
INSERT INTO unread_sessions SELECT id FROM sessions WHERE summary NOT LIKE '%"suspected_bugs":0,%';

-- The versions of Python, the platform and the libraries in the last replay.
ALTER TABLE finding_marks ADD COLUMN replayed_with TEXT;
