-- name: Post :exec
INSERT INTO outbox (run, url, state, attempts, last_at, next_at, result, body) VALUES (?, ?, 'pending', 0, 0, ?, '', ?);

-- name: DueMessages :many
-- It steps from address to address, and reads no backlog.
WITH RECURSIVE receivers (address) AS (
  SELECT '' AS address
  UNION ALL
  SELECT (SELECT url FROM outbox INDEXED BY outbox_receiver WHERE state = 'pending' AND url > address ORDER BY url LIMIT 1)
  FROM receivers WHERE address IS NOT NULL)
SELECT * FROM outbox WHERE id IN (
  SELECT id FROM outbox INDEXED BY outbox_receiver WHERE state = 'pending' AND url = ''
  UNION ALL
  SELECT (SELECT id FROM outbox INDEXED BY outbox_receiver WHERE state = 'pending' AND url = address AND outbox.next_at <= @now ORDER BY next_at, id LIMIT 1)
  FROM receivers)
ORDER BY attempts, iif(url = '', id, -id);

-- name: NextMessage :one
SELECT next_at FROM outbox WHERE state = 'pending' AND next_at > ? ORDER BY next_at LIMIT 1;

-- name: Deliveries :many
SELECT * FROM outbox WHERE run = ? AND url != '';

-- name: SaveDelivery :exec
UPDATE outbox SET state = ?, attempts = ?, last_at = ?, next_at = ?, result = ? WHERE id = ?;

-- name: ShareFailure :exec
-- The delays are a JSON array of nanoseconds.
UPDATE outbox SET attempts = attempts + 1, last_at = @at, result = @result,
  next_at = coalesce(@at + json_extract(@delays, '$[' || attempts || ']') / 1000000 - 1, 0),
  state = iif(attempts < json_array_length(@delays), state, 'failed')
WHERE id IN (
  SELECT id FROM outbox due INDEXED BY outbox_receiver WHERE due.state = 'pending' AND due.url = @url AND due.next_at <= @at AND due.id != @id);

-- name: PendingBodies :many
SELECT body FROM outbox INDEXED BY outbox_receiver WHERE state = 'pending' AND url = ? ORDER BY id;

-- name: CountPending :one
SELECT count(*) FROM outbox INDEXED BY outbox_receiver WHERE state = 'pending' AND url = ?;

-- name: ReschedulePending :exec
UPDATE outbox SET next_at = ?, attempts = 0 WHERE state = 'pending' AND url = ?;

-- name: DeletePending :exec
DELETE FROM outbox WHERE state = 'pending' AND url = ?;

-- name: DeleteMessage :exec
DELETE FROM outbox WHERE id = ?;

-- name: DeleteFinishedWebhooks :exec
DELETE FROM outbox WHERE run = ? AND state != 'pending';

-- name: DeleteOrphanedWebhooks :exec
DELETE FROM outbox WHERE outbox.state != 'pending' AND last_at < ? AND run NOT IN (SELECT id FROM runs);
