-- The run's message as JSON, for wording in any language; see task.Run.Phrase. Older runs have only the English.
ALTER TABLE runs ADD COLUMN phrase TEXT NOT NULL DEFAULT '';

-- What task.Spec says of its trigger, so that no query works it out again.
ALTER TABLE tasks ADD COLUMN trigger_kind TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN scheduled INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN recurs INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET scheduled = cron != '' OR every OR one_shot, recurs = cron != '' OR every,
  trigger_kind = CASE WHEN cron != '' THEN 'cron' WHEN every THEN 'every' WHEN one_shot THEN 'at' WHEN follows THEN 'after' ELSE 'queue' END;

-- What is read of a run or a task, whichever query has chosen it. Each view becomes a Go type.
CREATE VIEW named_runs AS
SELECT runs.id, task, name, title, scheduled_for, queued_at, state, reason, "trigger", started_at, ended_at, wait_until,
  unread, exit_code, attempts, rounds, unblocks, missed, cost, tokens, agent, session, message, phrase, summary, denials
FROM runs CROSS JOIN tasks ON tasks."key" = runs.task;

CREATE VIEW whole_tasks AS
SELECT "key", id, name, created_at, updated_at, paused, archived_at, needs_approval, next_run_at, skip_at, last_triggered_at,
  success, attention, failures, outcome, notified_at, usual, last_run, last_at, recent, CAST(coalesce(spec, '') AS BLOB) AS spec
FROM tasks LEFT JOIN definitions ON definitions.task = tasks."key";

CREATE VIEW brief_tasks AS
SELECT "key", id, name, title, updated_at, is_agent, trigger_kind, scheduled, cron, timezone, every, one_shot, follows,
  paused, archived_at, needs_approval,
  skip_at, next_run_at, last_state, last_reason, last_at, recent
FROM tasks;

-- A definition that cannot be read has no row here.
CREATE VIEW workdirs AS
SELECT task, CAST(coalesce(json_extract(spec, '$.workdir'), '') AS TEXT) AS workdir FROM definitions WHERE json_valid(spec);
