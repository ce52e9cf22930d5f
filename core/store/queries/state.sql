-- name: Value :many
SELECT value FROM state WHERE "key" = ?;

-- name: Keys :many
SELECT "key" FROM state WHERE instr("key", @prefix) = 1 AND "key" NOT LIKE @excluded;

-- name: SaveValue :exec
INSERT OR REPLACE INTO state ("key", value) VALUES (@name, @value), (@spare, @value);

-- name: DropValue :exec
DELETE FROM state WHERE "key" = @name OR "key" = @spare;
