-- name: AddTotal :exec
INSERT INTO totals (at, done, failed, stopped, skipped, seconds, cost, tokens, doubtful) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT DO UPDATE SET done = done + excluded.done, failed = failed + excluded.failed, stopped = stopped + excluded.stopped,
  skipped = skipped + excluded.skipped, seconds = seconds + excluded.seconds, cost = cost + excluded.cost, tokens = tokens + excluded.tokens,
  doubtful = doubtful + excluded.doubtful;

-- name: ChargeSession :exec
INSERT INTO sessions (id, cost, tokens) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET cost = cost + excluded.cost, tokens = tokens + excluded.tokens;

-- name: SessionSpending :one
SELECT cost AS usd, tokens FROM sessions WHERE id = ?;

-- name: SpendingBetween :one
SELECT CAST(total(cost) AS REAL) AS usd, CAST(coalesce(sum(tokens), 0) AS INTEGER) AS tokens FROM totals WHERE at >= @since AND at < @until;

-- name: Totals :many
SELECT * FROM totals WHERE at >= @since AND at < @until;

-- name: FirstTotal :one
SELECT at FROM totals ORDER BY at LIMIT 1;
