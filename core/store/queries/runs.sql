-- name: Run :one
SELECT sqlc.embed(named_runs), is_agent, fallback, folder, priority, difficulty, deadline, round, stop, lane
FROM named_runs JOIN runs ON runs.id = named_runs.id WHERE named_runs.id = ?;

-- name: RunsByID :many
SELECT * FROM named_runs WHERE id IN (SELECT value FROM json_each(@ids));

-- name: LiveRuns :many
SELECT runs.id, task, state, reason, "trigger", agent, queued_at, wait_until, paused, needs_approval,
  runs.is_agent, fallback, folder, priority, difficulty, deadline, round, stop, lane, item
FROM runs CROSS JOIN tasks ON tasks."key" = runs.task WHERE state IN ('pending', 'running');

-- name: LastRunID :one
SELECT seq FROM sqlite_sequence WHERE name = 'runs';

-- name: HasRunFor :one
SELECT CAST(1 AS BOOLEAN) FROM runs WHERE task = ? AND scheduled_for = ? AND scheduled_for > 0;

-- name: CurrentRun :one
SELECT id FROM runs WHERE task = ?
ORDER BY state = 'running' DESC, ended_at = 0 DESC, state = 'skipped' AND reason IN ('overlap', 'missed', 'user'), iif(ended_at = 0, id, -id)
LIMIT 1;

-- name: LastSession :many
SELECT * FROM named_runs WHERE task = ? AND session != '' ORDER BY id DESC LIMIT 1;

-- name: LastWorked :one
SELECT id FROM runs WHERE task = ? AND is_agent AND rounds > 0 ORDER BY id DESC LIMIT 1;

-- name: NewestRuns :many
-- The ids are gathered first, so that the rows are read in the order that they lie on disk.
SELECT sqlc.embed(named_runs),
  CAST(iif(CAST(@with_output AS BOOLEAN), coalesce((SELECT outputs.text FROM outputs WHERE run = named_runs.id), ''), '') AS TEXT) AS output
FROM named_runs WHERE named_runs.id IN (
  SELECT newest.id FROM json_each(@tasks) CROSS JOIN runs newest
  WHERE newest.task = value AND newest.id > coalesce((SELECT id FROM runs WHERE runs.task = value ORDER BY id DESC LIMIT 1 OFFSET CAST(@most AS INTEGER)), 0))
ORDER BY named_runs.id DESC;

-- name: AddRun :exec
INSERT INTO runs (
  state, reason, "trigger", started_at, ended_at, wait_until, unread, exit_code, attempts, rounds, unblocks, missed, cost, tokens,
  agent, session, message, phrase, summary, denials, denied, is_agent, fallback, folder, priority, difficulty, deadline, round, stop,
  lane, item, item_title, scheduled_for, queued_at, task, id
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: SaveLiveRun :execrows
-- It takes the same values as AddRun. The last four never change.
UPDATE runs SET
  state = ?, reason = ?, "trigger" = ?, started_at = ?, ended_at = ?, wait_until = ?, unread = ?, exit_code = ?, attempts = ?, rounds = ?,
  unblocks = ?, missed = ?, cost = ?, tokens = ?, agent = ?, session = ?, message = ?, phrase = ?, summary = ?, denials = ?, denied = ?,
  is_agent = ?, fallback = ?, folder = ?, priority = ?, difficulty = ?, deadline = ?, round = ?, stop = ?,
  lane = ?, item = ?, item_title = ?
WHERE scheduled_for = ? AND queued_at = ? AND task = ? AND id = ? AND ended_at = 0;

-- name: ReflectRun :exec
UPDATE tasks SET recent = substr(recent || CAST(@letter AS TEXT), -20), last_run = max(last_run, CAST(@run AS INTEGER)),
  last_state = iif(last_run > @run, last_state, CAST(@state AS TEXT)),
  last_reason = iif(last_run > @run, last_reason, CAST(@reason AS TEXT)),
  last_at = iif(last_run > @run, last_at, CAST(@at AS INTEGER))
WHERE "key" = @task;

-- name: SomeUnread :many
SELECT id FROM runs WHERE unread LIMIT CAST(@most AS INTEGER);

-- name: MarkAllRead :exec
UPDATE runs SET unread = 0 WHERE unread;

-- name: ClearAllAttention :exec
UPDATE tasks SET attention = 0 WHERE attention > 0;

-- name: MarkRead :exec
UPDATE runs SET unread = 0 WHERE id IN (SELECT value FROM json_each(@ids));

-- name: ClearAttention :exec
UPDATE tasks SET attention = 0 WHERE attention > 0 AND attention IN (SELECT value FROM json_each(@ids));
