-- What has become of the branches that runs have left; see Result. A row is added when a run
-- that had a private copy ends, and its record is filled in afterwards, away from the engine.
CREATE TABLE results (
  run        INTEGER PRIMARY KEY,
  task       INTEGER NOT NULL,
  latest     INTEGER NOT NULL, -- the reply whose row now stands for this run, or else the run itself
  stage      TEXT NOT NULL,
  at         INTEGER NOT NULL,
  unfinished INTEGER NOT NULL,
  record     TEXT NOT NULL
) STRICT;
CREATE INDEX results_open ON results (run) WHERE stage = 'new' OR stage = 'waiting' OR unfinished;
CREATE INDEX results_stage ON results (stage, at);
CREATE INDEX results_task ON results (task, at);
CREATE INDEX results_latest ON results (latest);

-- A discard stays until its commits have been let go.
CREATE TRIGGER runs_deleted AFTER DELETE ON runs BEGIN
  DELETE FROM results WHERE run = old.id AND stage != 'discarded' AND NOT unfinished;
END;

INSERT INTO results
SELECT runs.id, runs.task, runs.id, 'new', runs.ended_at, 0, ''
FROM runs JOIN details ON details.run = runs.id
WHERE runs.ended_at > 0 AND CASE WHEN json_valid(details.snapshot) THEN json_extract(details.snapshot, '$.worktree') IS NOT NULL END;

-- The earlier task's success whose code the later one may run, though it has more rights.
ALTER TABLE follows ADD COLUMN approved INTEGER NOT NULL DEFAULT 0;
