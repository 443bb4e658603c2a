-- `seq` is all that Chroma learns of a vector. It only grows and is never used twice, so one number says how far an
-- index has got. `digest` is set for vectors that a caller supplied, which are stored once like text.
CREATE TABLE vectors (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    content INTEGER NOT NULL UNIQUE REFERENCES contents ON DELETE CASCADE,
    digest BLOB,
    vector BLOB NOT NULL -- little-endian float32
);
CREATE UNIQUE INDEX vectors_by_digest ON vectors (digest) WHERE digest IS NOT NULL;

-- Contents that no version uses, kept for a while because a switched branch or a moved file may want their vectors.
CREATE TABLE unused (content INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE, since INTEGER NOT NULL);
