-- How far backfill has read the transcript of a session's main agent or subagent, as the time of its last event.
CREATE TABLE backfilled (
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    through REAL NOT NULL,
    PRIMARY KEY (session, agent)
) WITHOUT ROWID;
