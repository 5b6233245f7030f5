-- The APIs of each library, as of the version and description that `stamp` stands for.
CREATE TABLE mined_library (
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    stamp TEXT NOT NULL,
    apis TEXT NOT NULL
);

-- `slot` names the candidate that a group was made from, and `stamp` all that went into it.
-- A group that the latest full match did not give is kept as a cache, with `current` 0.
CREATE TABLE api_group (
    slot TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    key TEXT NOT NULL,
    current INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX api_group_by_key ON api_group (key);

-- One run of `tenon diff fuzz`. An unfinished one is continued by a run with the same stamp.
CREATE TABLE campaign (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stamp TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0,
    created REAL NOT NULL
);

CREATE TABLE campaign_result (
    campaign INTEGER NOT NULL REFERENCES campaign (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (key, campaign)
);
