-- A task remembers one run that needs the user, but each of its items does; see task.Run.NeedsUser.
CREATE INDEX runs_failed_items ON runs (task)
WHERE unread AND item != 0 AND (state = 'failed' OR reason = 'unconfirmed' OR reason = 'deadline');

CREATE VIEW needing_runs AS
SELECT attention AS id, "key" AS task FROM tasks WHERE attention > 0
UNION ALL
SELECT runs.id, runs.task FROM runs INDEXED BY runs_failed_items CROSS JOIN tasks ON tasks."key" = runs.task
WHERE unread AND item != 0 AND (state = 'failed' OR reason = 'unconfirmed' OR reason = 'deadline') AND archived_at = 0 AND runs.id != attention;

-- History searches this alone.
CREATE INDEX runs_item_titles ON runs (item_title) WHERE item_title != '';
