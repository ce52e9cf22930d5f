-- name: Details :one
SELECT words, output, rounds, progress, snapshot FROM details WHERE run = ?;

-- name: Rounds :one
SELECT rounds FROM details WHERE run = ?;

-- name: LastWords :one
SELECT run, words FROM runs CROSS JOIN details ON run = id WHERE task = ? AND words != ''
ORDER BY state = 'done' AND reason != 'nothing' DESC, id DESC LIMIT 1;

-- name: SaveDetails :exec
INSERT INTO details (run, words, output, rounds, progress, snapshot) VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT DO UPDATE SET words = excluded.words, output = excluded.output, rounds = excluded.rounds, progress = excluded.progress, snapshot = excluded.snapshot;

-- name: Trash :many
SELECT run, CAST(worktree AS BLOB) AS worktree FROM trash LIMIT 500;

-- name: DeleteFromTrash :exec
DELETE FROM trash WHERE run = ?;

-- name: Outputs :many
SELECT * FROM outputs WHERE run IN (SELECT value FROM json_each(@runs));
