-- The paths that were imported, and so are followed from then on.
CREATE TABLE doc_sources (path TEXT PRIMARY KEY, use_ignore INTEGER NOT NULL) WITHOUT ROWID;

-- Each row proves that a file in some state agreed with its stored sections in some state. All three keys are digests:
-- of the path, of the file's stat with the stored state, and of its bytes with the stored state.
CREATE TABLE doc_receipts (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL,
    by_stat INTEGER,
    by_bytes INTEGER NOT NULL,
    sections INTEGER NOT NULL
);
CREATE INDEX doc_receipts_by_file ON doc_receipts (file);
