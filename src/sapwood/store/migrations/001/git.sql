-- The branches that follow a git branch, with what was last seen of it. Any other branch is a sandbox.
CREATE TABLE followed (
    branch INTEGER PRIMARY KEY REFERENCES branches ON DELETE CASCADE,
    name TEXT NOT NULL,
    born REAL NOT NULL,
    start TEXT NOT NULL,
    tip TEXT NOT NULL,
    work TEXT NOT NULL,
    pushed TEXT NOT NULL,
    mark TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    ended REAL
);
CREATE INDEX followed_live ON followed (name) WHERE ended IS NULL;
CREATE INDEX followed_ended ON followed (ended) WHERE ended IS NOT NULL;

-- Which branch a git name has meant since when. An event knows only a name and a time.
CREATE TABLE git_names (
    name TEXT NOT NULL,
    branch INTEGER NOT NULL REFERENCES branches ON DELETE CASCADE,
    since REAL NOT NULL,
    PRIMARY KEY (name, branch)
) WITHOUT ROWID;

-- The commit `tip` of `branch` had reached `target` by the time `at`.
CREATE TABLE git_merges (
    branch INTEGER NOT NULL REFERENCES branches ON DELETE CASCADE,
    target INTEGER NOT NULL REFERENCES branches ON DELETE CASCADE,
    tip TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (branch, target, tip)
) WITHOUT ROWID;

-- From `at` on, what is learned on `home` goes to `target`: a sandbox, or `home` itself again.
-- A row outlives its sandbox, so that the events still queued for that do not land on `home`.
CREATE TABLE switches (
    home INTEGER NOT NULL REFERENCES branches ON DELETE CASCADE,
    target INTEGER NOT NULL,
    at REAL NOT NULL
);
