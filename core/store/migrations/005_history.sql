-- A run that is done, but unconfirmed or denied something, is doubtful.
CREATE VIEW run_tallies AS
SELECT id, unread, CAST(ended_at / 900000 * 900000 AS INTEGER) AS at, task, agent, state, CAST(1 AS INTEGER) AS runs,
  CAST(denied OR reason = 'unconfirmed' AS INTEGER) AS doubtful,
  CAST(iif(started_at > 0, max(0, ended_at - started_at) / 1000.0, 0) AS REAL) AS seconds,
  CAST(coalesce(cost, 0) AS REAL) AS cost, CAST(coalesce(tokens, 0) AS INTEGER) AS tokens
FROM runs WHERE ended_at > 0;

-- The totals again, by what History can be filtered by. They too outlive the runs and their task.
CREATE TABLE tallies (
  at       INTEGER NOT NULL,
  task     INTEGER NOT NULL,
  agent    TEXT NOT NULL,
  state    TEXT NOT NULL,
  runs     INTEGER NOT NULL,
  doubtful INTEGER NOT NULL,
  seconds  REAL NOT NULL,
  cost     REAL NOT NULL,
  tokens   INTEGER NOT NULL,
  PRIMARY KEY (at, task, agent, state)
) STRICT, WITHOUT ROWID;
INSERT INTO tallies
SELECT at, task, agent, state, count(*), sum(doubtful), total(seconds), total(cost), sum(tokens) FROM run_tallies GROUP BY at, task, agent, state;

ALTER TABLE totals ADD COLUMN doubtful INTEGER NOT NULL DEFAULT 0;
UPDATE totals SET doubtful = (SELECT coalesce(sum(tallies.doubtful), 0) FROM tallies WHERE tallies.at = totals.at);

-- History finds any page of any filter in this alone.
DROP INDEX runs_queued;
CREATE INDEX runs_history ON runs (queued_at, id, ended_at, state, agent, task);

-- Set until the user resumes the task, or pauses it in turn.
ALTER TABLE tasks ADD COLUMN paused_itself INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET paused_itself = 1 WHERE paused AND (SELECT instr(message, 'so it paused itself') FROM runs WHERE id = last_run);
CREATE INDEX tasks_paused_itself ON tasks ("key") WHERE paused_itself;

-- See task.Run.NeedsUser.
UPDATE tasks SET attention = last_run
WHERE archived_at = 0 AND (SELECT unread AND (reason = 'unconfirmed' OR reason = 'deadline') FROM runs WHERE id = last_run);
