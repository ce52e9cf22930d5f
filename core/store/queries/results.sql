-- name: AddResult :execrows
INSERT OR IGNORE INTO results (run, task, latest, stage, at, unfinished, record)
SELECT runs.id, runs.task, runs.id, 'new', runs.ended_at, 0, '' FROM runs JOIN details ON details.run = runs.id
WHERE runs.id = @run AND CASE WHEN json_valid(details.snapshot) THEN json_extract(details.snapshot, '$.worktree') IS NOT NULL END;

-- name: ApproveLeaders :exec
UPDATE follows SET approved = coalesce((SELECT success FROM tasks WHERE name = earlier), 0) WHERE task = ?;

-- name: SaveResult :exec
INSERT INTO results (run, task, latest, stage, at, unfinished, record) VALUES (@run, @task, @run, @stage, @at, @unfinished, @record)
ON CONFLICT (run) DO UPDATE SET stage = excluded.stage, at = excluded.at, unfinished = excluded.unfinished, record = excluded.record;

-- name: ReplaceResult :exec
UPDATE results SET latest = @reply, stage = 'answered', unfinished = 0, record = '' WHERE latest = @earlier;

-- name: DeleteResult :exec
DELETE FROM results WHERE latest = @run;

-- name: OpenResults :many
SELECT * FROM results INDEXED BY results_open WHERE stage = 'new' OR stage = 'waiting' OR unfinished ORDER BY run;

-- name: ResultOf :many
SELECT * FROM results WHERE results.run = (SELECT part.latest FROM results part WHERE part.run = @run);

-- name: LastClosedResult :many
SELECT * FROM results INDEXED BY results_task WHERE task = @task AND stage != 'new' AND stage != 'waiting' AND stage != 'answered' ORDER BY at DESC, run DESC LIMIT 1;

-- name: ExpiredResults :many
SELECT * FROM results WHERE stage = 'discarded' AND at < @before;

-- name: CountResults :one
SELECT count(*) FROM results WHERE stage = 'waiting';
