-- The older APIs list every task with its history, which then lies together in this index. It is
-- one text, because each column costs as much to read as the row; see briefRun.
ALTER TABLE runs ADD COLUMN brief TEXT AS (
  task || ' ' || id || ' ' || queued_at || ' ' || started_at || ' ' || ended_at || ' ' || attempts || ' ' || unblocks || ' ' ||
  coalesce(exit_code, '') || ' ' || state || ' ' || reason || ' ' ||
  length(CAST("trigger" AS BLOB)) || ' ' || "trigger" || length(CAST(session AS BLOB)) || ' ' || session || message);
CREATE INDEX runs_brief ON runs (task, id, brief);
