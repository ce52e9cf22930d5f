-- name: DueInZones :many
-- A cron task that names no zone has its workdir's, from a JSON object, or else the other one.
-- Definitions are read only where a workdir could matter.
SELECT CAST(CASE WHEN timezone != '' OR cron = '' THEN timezone WHEN CAST(@by_workdir AS TEXT) = '{}' THEN CAST(@otherwise AS TEXT)
    ELSE coalesce((SELECT zones.value FROM workdirs, json_each(@by_workdir) AS zones WHERE workdirs.task = tasks."key" AND zones."key" = workdir), @otherwise)
  END AS TEXT) AS zone, cron, every, next_run_at, count(*) AS tasks
FROM tasks WHERE due_at > 0 AND due_at < @until GROUP BY zone, cron, every, next_run_at / 60000;

-- name: Workdirs :many
SELECT task, workdir FROM workdirs WHERE task IN (SELECT value FROM json_each(@tasks));
