-- name: EarlierTasks :many
SELECT earlier AS name, CAST(coalesce("key", 0) AS INTEGER) AS "key", CAST(coalesce(nullif(success, seen), 0) AS INTEGER) AS fresh, approved
FROM follows LEFT JOIN tasks ON tasks.name = earlier WHERE task = ?;

-- name: LaterTasks :many
SELECT name FROM follows JOIN tasks ON "key" = task WHERE earlier = ?;

-- name: DropOtherLinks :exec
DELETE FROM follows WHERE task = @task AND earlier NOT IN (SELECT value FROM json_each(@kept));

-- name: AddLink :exec
INSERT OR IGNORE INTO follows (task, earlier, seen) VALUES (?, ?, ?);

-- name: AdoptFollowers :exec
UPDATE OR REPLACE follows SET earlier = @name WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE tasks.name = earlier) AND fold(earlier) = fold(@name);

-- name: UseSuccesses :exec
UPDATE follows SET seen = coalesce((SELECT success FROM tasks WHERE name = earlier), 0) WHERE task = ?;

-- name: RenameEarlier :exec
UPDATE OR REPLACE follows SET earlier = @name WHERE earlier = @old_name;

-- name: CarryUse :exec
UPDATE follows SET seen = @later WHERE earlier = @earlier AND seen = @used;
