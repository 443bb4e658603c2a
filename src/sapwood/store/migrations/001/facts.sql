-- What each running session was asked, kept until it has something to summarise.
CREATE TABLE requests (
    session TEXT PRIMARY KEY,
    first TEXT NOT NULL,
    latest TEXT NOT NULL,
    at REAL NOT NULL
) WITHOUT ROWID;
