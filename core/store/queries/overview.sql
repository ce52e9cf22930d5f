-- name: CountTasks :one
-- Archived tasks do not count. Put this way, it reads no rows.
SELECT CAST((SELECT count(*) FROM tasks) - (SELECT count(*) FROM tasks WHERE archived_at > 0) AS INTEGER);

-- name: CountUnseen :one
SELECT CAST((SELECT count(*) FROM runs WHERE unread) AS INTEGER) AS unread,
  CAST((SELECT count(*) FROM needing_runs) + (SELECT count(*) FROM tasks WHERE needs_approval AND archived_at = 0)
    + (SELECT count(*) FROM tasks WHERE paused_itself AND "key" NOT IN (SELECT task FROM needing_runs) AND archived_at = 0) AS INTEGER) AS needs_you;

-- name: SetPausedItself :exec
UPDATE tasks SET paused_itself = CAST(@itself AS BOOLEAN) WHERE "key" = @task;

-- name: Failures :many
SELECT * FROM named_runs WHERE id IN (SELECT needing.id FROM needing_runs needing ORDER BY needing.id DESC LIMIT CAST(@most AS INTEGER)) ORDER BY id DESC;

-- name: OtherUnread :many
SELECT * FROM named_runs WHERE unread AND id NOT IN (SELECT needing.id FROM needing_runs needing) ORDER BY ended_at DESC LIMIT CAST(@most AS INTEGER);

-- name: RecentRuns :many
SELECT * FROM named_runs WHERE ended_at > 0 AND +state != 'skipped' ORDER BY ended_at DESC LIMIT CAST(@most AS INTEGER);

-- name: Upcoming :many
SELECT name, title, next_run_at FROM tasks
WHERE "key" IN (SELECT "key" FROM tasks WHERE due_at > 0 ORDER BY due_at LIMIT CAST(@most AS INTEGER)) ORDER BY next_run_at, due_at, "key";

-- name: EndingsBetween :many
SELECT CAST(CASE
    WHEN state = 'failed' OR denied OR reason IN ('unconfirmed', 'deadline') THEN 'needsYou'
    WHEN reason = 'nothing' OR reason = 'gate' THEN 'nothing'
    WHEN state = 'done' THEN 'done'
    ELSE 'other' END AS TEXT) AS kind,
  CAST(max(id) AS INTEGER) AS run, count(*) AS runs, CAST(total(cost) AS REAL) AS usd, CAST(coalesce(sum(tokens), 0) AS INTEGER) AS tokens
FROM runs INDEXED BY runs_ended WHERE ended_at > 0 AND ended_at > @since AND ended_at <= @until
GROUP BY task, kind ORDER BY 2 DESC;
