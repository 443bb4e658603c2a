-- The team files that were written here, with a digest of each wording that they were given.
CREATE TABLE team_shares (file TEXT NOT NULL, wording TEXT NOT NULL, PRIMARY KEY (file, wording)) WITHOUT ROWID;

-- Team files that became tombstones. An older branch may still hold their text, which must not come back.
CREATE TABLE team_buried (file TEXT PRIMARY KEY) WITHOUT ROWID;
