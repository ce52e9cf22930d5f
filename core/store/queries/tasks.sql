-- name: FindTask :many
-- The closer spelling wins, which keeps both reachable where an old database has two tasks of one name.
SELECT * FROM whole_tasks WHERE "key" = coalesce(
  (SELECT "key" FROM tasks WHERE tasks.name = @name),
  (SELECT min("key") FROM tasks WHERE folded = fold(@name)),
  (SELECT "key" FROM tasks WHERE tasks.id = @name));

-- name: TaskNamed :one
-- It is FindTask in brief, and by name alone.
SELECT "key", name, success FROM tasks WHERE "key" = coalesce(
  (SELECT "key" FROM tasks WHERE tasks.name = @name),
  (SELECT min("key") FROM tasks WHERE folded = fold(@name)));

-- name: TaskByID :many
SELECT * FROM whole_tasks WHERE id = ?;

-- name: DueTasks :many
SELECT whole_tasks.* FROM tasks CROSS JOIN whole_tasks ON whole_tasks."key" = tasks."key"
WHERE due_at > 0 AND due_at <= @now ORDER BY due_at LIMIT CAST(@most AS INTEGER) OFFSET CAST(@skip AS INTEGER);

-- name: NextDue :one
SELECT due_at FROM tasks WHERE due_at > 0 AND due_at > CAST(@since AS INTEGER) ORDER BY due_at LIMIT 1;

-- name: TasksPlannedAfter :many
SELECT * FROM whole_tasks WHERE "key" IN (
  SELECT "key" FROM tasks WHERE max(tasks.last_triggered_at, tasks.updated_at, tasks.last_at) > CAST(@since AS INTEGER) AND recurs);

-- name: TasksAfterKey :many
SELECT * FROM whole_tasks WHERE "key" > @after ORDER BY "key" LIMIT CAST(@most AS INTEGER);

-- name: ListedSchedule :one
SELECT timezone, cron, every FROM tasks WHERE "key" = ?;

-- name: HasTasks :one
SELECT CAST(1 AS BOOLEAN) FROM tasks LIMIT 1;

-- name: IsNameTaken :one
SELECT CAST(1 AS BOOLEAN) FROM tasks WHERE folded = ?;

-- name: AddTask :execlastid
INSERT INTO tasks (name, folded, title, is_agent, trigger_kind, scheduled, recurs, timezone, cron, every, one_shot, follows, id, created_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: SaveListing :exec
UPDATE tasks SET name = ?, folded = ?, title = ?, is_agent = ?, trigger_kind = ?, scheduled = ?, recurs = ?,
  timezone = ?, cron = ?, every = ?, one_shot = ?, follows = ?
WHERE "key" = ?;

-- name: SaveDefinition :exec
INSERT OR REPLACE INTO definitions (task, search, spec) VALUES (?, ?, ?);

-- name: SaveTask :exec
UPDATE tasks SET updated_at = ?, paused = ?, archived_at = ?, needs_approval = ?, next_run_at = ?, skip_at = ?, last_triggered_at = ?, due_at = ?,
  success = ?, attention = ?, failures = ?, outcome = ?, notified_at = ?, usual = ?
WHERE "key" = ?;

-- name: DeleteTask :exec
DELETE FROM tasks WHERE "key" = ?;

-- name: SizesAfter :many
-- It gives the sizes of the definitions of TasksAfter, without reading them.
SELECT CAST(coalesce(octet_length(spec), 0) AS INTEGER) FROM tasks LEFT JOIN definitions ON definitions.task = tasks."key"
WHERE "key" > @after ORDER BY "key" LIMIT CAST(@most AS INTEGER);
