-- Two more reasons to fail. SQLite cannot alter a CHECK, and rebuilding the table would delete
-- every run's details with it. Loosening the stored text is safe: no row can break the new rule.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, ' budget interrupted ', ' budget interrupted copy setup ') WHERE name = 'runs';
PRAGMA writable_schema = RESET;

-- A snapshot that cannot be read must not keep its run from being deleted.
DROP TRIGGER details_deleted;
CREATE TRIGGER details_deleted AFTER DELETE ON details BEGIN
  INSERT OR IGNORE INTO trash VALUES (old.run, CASE WHEN json_valid(old.snapshot) THEN old.snapshot ->> 'worktree' END);
END;

-- Each value has a spare; see Recover.
INSERT INTO state SELECT key || ' (spare)', value FROM state;

-- The name as it is compared; see task.FoldName. It is not unique, because format 1 told
-- apart names that differ only in the case of a letter outside ASCII.
ALTER TABLE tasks ADD COLUMN folded TEXT NOT NULL DEFAULT '';
UPDATE tasks SET folded = fold(name);
CREATE INDEX tasks_folded ON tasks (folded);

-- See task.Run.Denied.
ALTER TABLE runs ADD COLUMN denied INTEGER NOT NULL DEFAULT 0;
UPDATE runs SET denied = 1 WHERE state = 'done' AND reason != 'verified' AND denials != '';
UPDATE tasks SET last_reason = 'denied' WHERE (SELECT denied FROM runs WHERE id = last_run);

-- Ended runs are pruned pile by pile; see Prune.
ALTER TABLE runs ADD COLUMN pile TEXT AS (CASE
  WHEN state = 'skipped' THEN 'skip'
  WHEN NOT unread THEN 'read'
  WHEN is_agent AND rounds > 0 THEN 'report'
  WHEN state = 'done' THEN 'success'
  ELSE 'failure' END);
CREATE INDEX runs_pile ON runs (task, pile, id) WHERE ended_at > 0;

-- Each receiver's next call is found without reading its backlog.
CREATE INDEX outbox_receiver ON outbox (url, next_at) WHERE state = 'pending';
