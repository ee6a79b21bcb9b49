-- From here on a stored learning may hold a check, which an earlier version would pass over.

-- What the hook noted of a check, beside its firings: `kept`, `missing` at a stop, or `pushed`
-- through its pause.
CREATE TABLE chances (
    learning TEXT NOT NULL, session TEXT NOT NULL, outcome TEXT NOT NULL,
    times INTEGER NOT NULL, last INTEGER NOT NULL,
    PRIMARY KEY (learning, session, outcome)
) WITHOUT ROWID;

-- The learnings that were approved before there were checks, until each has been offered one.
INSERT INTO meta SELECT 'unchecked', json_group_array(id) FROM learnings;
