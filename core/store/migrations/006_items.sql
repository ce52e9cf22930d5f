-- A run's item; see package item. lane is part of its Ticket.
ALTER TABLE runs ADD COLUMN item INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN item_title TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN lane INTEGER NOT NULL DEFAULT 0;
CREATE TABLE inputs (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, typed INTEGER NOT NULL, text BLOB NOT NULL) STRICT;

DROP VIEW named_runs;
CREATE VIEW named_runs AS
SELECT runs.id, task, name, title, scheduled_for, queued_at, state, reason, "trigger", started_at, ended_at, wait_until,
  unread, exit_code, attempts, rounds, unblocks, missed, cost, tokens, agent, session, message, phrase, summary, denials, item, item_title
FROM runs CROSS JOIN tasks ON tasks."key" = runs.task;

-- The items that have had their run. They outlive pruning.
CREATE TABLE seen_items (
  task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
  item INTEGER NOT NULL,
  PRIMARY KEY (task, item)
) STRICT, WITHOUT ROWID;

-- New items past a poll's cap. They are kept, because a line may print an item only once.
CREATE TABLE held_items (
  id   INTEGER PRIMARY KEY,
  task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
  item INTEGER NOT NULL,
  text BLOB NOT NULL,
  UNIQUE (task, item)
) STRICT;
CREATE INDEX held_items_order ON held_items (task, id);

-- See Poll.
CREATE TABLE polls (task INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE, "current" TEXT NOT NULL, "last" TEXT NOT NULL) STRICT;
CREATE INDEX polls_current ON polls (task) WHERE "current" != '';
