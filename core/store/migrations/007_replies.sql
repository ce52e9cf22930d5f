-- What the user has written to a task's agent. The newest outlast their runs, since a recurring
-- task remembers them.
CREATE TABLE replies (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  task     INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
  run      INTEGER NOT NULL,
  item     INTEGER NOT NULL, -- of that run, or 0
  opens    INTEGER NOT NULL, -- it made that run, where any other joined it
  at       INTEGER NOT NULL,
  taken_at INTEGER NOT NULL,
  text     TEXT NOT NULL
) STRICT;
CREATE INDEX replies_task ON replies (task, id);
CREATE INDEX replies_run ON replies (run, id);
