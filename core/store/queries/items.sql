-- name: Poll :one
SELECT "current", "last" FROM polls WHERE task = ?;

-- name: CurrentPolls :many
SELECT id, "current" FROM polls INDEXED BY polls_current CROSS JOIN tasks ON tasks."key" = polls.task WHERE "current" != '';

-- name: SavePoll :exec
INSERT OR REPLACE INTO polls (task, "current", "last") VALUES (?, ?, ?);

-- name: UnseenItems :many
-- It costs one look-up for each item that is asked about, however many have been seen.
SELECT CAST(listed."key" AS INTEGER) AS place,
  CAST(EXISTS (SELECT 1 FROM held_items WHERE held_items.task = @task AND held_items.item = listed.value) AS BOOLEAN) AS held
FROM json_each(@items) listed
WHERE NOT EXISTS (SELECT 1 FROM seen_items WHERE seen_items.task = @task AND seen_items.item = listed.value);

-- name: HeldItems :many
SELECT item, text FROM held_items WHERE task = @task ORDER BY id LIMIT CAST(@most AS INTEGER);

-- name: CountHeldItems :one
SELECT count(*) FROM held_items WHERE task = ?;

-- name: HoldItem :exec
INSERT OR IGNORE INTO held_items (task, item, text)
SELECT @task, @item, @text WHERE NOT EXISTS (SELECT 1 FROM seen_items WHERE seen_items.task = @task AND seen_items.item = @item);

-- name: DropHeldItems :exec
DELETE FROM held_items WHERE task = ?;

-- name: ReleaseItem :exec
DELETE FROM held_items WHERE task = ? AND item = ?;

-- name: SeeItem :exec
INSERT OR IGNORE INTO seen_items (task, item) VALUES (?, ?);

-- name: Input :one
SELECT text, typed FROM inputs WHERE run = ?;

-- name: SaveInput :exec
INSERT INTO inputs (run, text, typed) VALUES (?, ?, ?);

-- name: CopyInput :exec
INSERT INTO inputs (run, text, typed) SELECT CAST(@later AS INTEGER), given.text, given.typed FROM inputs given WHERE given.run = @earlier;
