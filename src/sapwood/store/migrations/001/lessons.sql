-- What the learner knows of a session in progress, as JSON.
CREATE TABLE lesson_sessions (session TEXT PRIMARY KEY, at REAL NOT NULL, state TEXT NOT NULL);

-- Files that a session wrote whole, so that the next rewrite can be compared with them.
CREATE TABLE lesson_files (
    session TEXT NOT NULL REFERENCES lesson_sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (session, path)
);

-- Fixes that looked like ordinary work. One becomes a lesson when another session needs it too.
CREATE TABLE held_fixes (
    key TEXT NOT NULL,
    session TEXT NOT NULL,
    branch INTEGER NOT NULL,
    at REAL NOT NULL,
    evidence TEXT NOT NULL,
    UNIQUE (key, session)
);

CREATE TABLE hint_days (
    day TEXT PRIMARY KEY,
    given INTEGER NOT NULL,
    followed INTEGER NOT NULL,
    passed INTEGER NOT NULL
) WITHOUT ROWID;
