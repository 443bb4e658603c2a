-- A fork reads through to its parent as it is now; a snapshot reads the parent as it was at `born`.
CREATE TABLE branches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    parent INTEGER REFERENCES branches,
    snapshot INTEGER NOT NULL,
    born INTEGER NOT NULL,
    created INTEGER NOT NULL
);
INSERT INTO branches VALUES (1, 'main', NULL, 0, 0, strftime('%s'));

-- One row per write, numbered by the store's clock. A NULL content is a tombstone.
CREATE TABLE versions (
    seq INTEGER PRIMARY KEY,
    branch INTEGER NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    content INTEGER,
    data TEXT NOT NULL
);
CREATE INDEX versions_by_id ON versions (id, branch);
CREATE INDEX versions_by_kind ON versions (branch, kind, path);
CREATE INDEX versions_by_content ON versions (content);

-- From `seq` on, the branch no longer sees what it wrote after `target`.
CREATE TABLE rollbacks (
    branch INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    target INTEGER NOT NULL,
    PRIMARY KEY (branch, seq)
) WITHOUT ROWID;

-- Little-endian float32.
CREATE TABLE vectors (content INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE, vector BLOB NOT NULL);
