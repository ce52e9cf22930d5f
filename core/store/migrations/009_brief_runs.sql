-- The older APIs list every task with its history, which then lies together here.
DROP INDEX runs_task;
CREATE INDEX runs_task ON runs (task, id, queued_at, started_at, ended_at, state, reason, "trigger", exit_code, attempts, unblocks, session, message);
