CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES ('clock', 0), ('salt', lower(hex(randomblob(16))));

-- Text is stored once, however many versions and branches use it. The id is all that Chroma learns of it, and is
-- never used twice. A record that is only a vector has no digest.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB UNIQUE,
    heading TEXT NOT NULL DEFAULT '',
    text TEXT NOT NULL DEFAULT ''
);

-- Salted digests of the ids and texts of forgotten memories, which must not come back by themselves.
CREATE TABLE forgotten (digest BLOB PRIMARY KEY) WITHOUT ROWID;

-- Digests of the ids of recent events, so that a repeat takes no effect.
CREATE TABLE applied (event INTEGER PRIMARY KEY, at INTEGER NOT NULL);

-- Every session that was learned from, so that backfill counts none twice.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    first_seen REAL NOT NULL,
    last_seen REAL NOT NULL
) WITHOUT ROWID;
