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

-- One row per write, numbered by the store's clock. A NULL content is a tombstone. `base` is the inherited version
-- that the branch saw when it first wrote this id: the common ancestor in a three-way promotion.
CREATE TABLE versions (
    seq INTEGER PRIMARY KEY,
    branch INTEGER NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    content INTEGER,
    data TEXT NOT NULL,
    base INTEGER
);
CREATE INDEX versions_by_id ON versions (id, branch);
CREATE INDEX versions_by_kind ON versions (branch, kind, path, id);
CREATE INDEX versions_by_content ON versions (content);

-- From `seq` on, the branch no longer sees what it wrote after `target`.
CREATE TABLE rollbacks (
    branch INTEGER NOT NULL REFERENCES branches ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    target INTEGER NOT NULL,
    PRIMARY KEY (branch, seq)
) WITHOUT ROWID;

-- An automatic checkpoint is the one that undoes a rollback.
CREATE TABLE checkpoints (
    branch INTEGER NOT NULL REFERENCES branches ON DELETE CASCADE,
    name TEXT NOT NULL,
    seq INTEGER NOT NULL,
    created INTEGER NOT NULL,
    automatic INTEGER NOT NULL,
    PRIMARY KEY (branch, name)
) WITHOUT ROWID;
CREATE INDEX checkpoints_by_age ON checkpoints (branch, automatic, seq);

-- At `seq`, `target` took this version into account. Rolling the target back past `seq` unsays that.
CREATE TABLE promotions (
    version INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
    target INTEGER NOT NULL REFERENCES branches ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    PRIMARY KEY (version, target, seq)
) WITHOUT ROWID;
