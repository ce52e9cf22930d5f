-- name: Request :one
SELECT fingerprint, CAST(reply AS BLOB) AS reply FROM requests WHERE id = ?;

-- name: SaveRequest :exec
INSERT INTO requests (id, fingerprint, at, reply) VALUES (?, ?, ?, ?);

-- name: DeleteRequestsBefore :exec
DELETE FROM requests WHERE at < ?;
