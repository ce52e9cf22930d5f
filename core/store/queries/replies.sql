-- name: AddReply :exec
INSERT INTO replies (task, run, item, opens, at, taken_at, text) VALUES (?, ?, ?, ?, ?, 0, ?);

-- name: PruneReplies :exec
DELETE FROM replies WHERE replies.task = @task AND (opens OR taken_at > 0) AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = replies.run)
AND replies.id NOT IN (SELECT newest.id FROM replies newest WHERE newest.task = @task ORDER BY newest.id DESC LIMIT @keep);

-- name: RepliesTo :many
SELECT * FROM replies WHERE run = ? ORDER BY id;

-- name: LastReplies :many
SELECT * FROM replies WHERE task = @task AND run != @run ORDER BY id DESC LIMIT @most;

-- name: TakeReply :exec
UPDATE replies SET taken_at = ? WHERE id = ? AND taken_at = 0;

-- name: AdoptReplies :exec
UPDATE replies SET run = @run WHERE task = @task AND item = @item AND NOT opens AND taken_at = 0;
