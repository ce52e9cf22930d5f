-- name: NextAgentDue :one
SELECT next_run_at FROM tasks INDEXED BY tasks_agent_due
WHERE due_at > 0 AND is_agent AND next_run_at > CAST(@since AS INTEGER) ORDER BY next_run_at LIMIT 1;

-- name: NextLeaderDue :one
-- The next time of a task that sets an agent off, perhaps through others.
WITH RECURSIVE chain(name) AS (
  SELECT name FROM tasks INDEXED BY tasks_agent_follows WHERE follows AND is_agent
  UNION
  SELECT follows.earlier FROM chain CROSS JOIN tasks ON tasks.name = chain.name CROSS JOIN follows ON follows.task = tasks."key"
  WHERE NOT tasks.scheduled AND NOT tasks.paused AND NOT tasks.needs_approval AND tasks.archived_at = 0)
SELECT CAST(coalesce(min(tasks.next_run_at), 0) AS INTEGER) FROM chain CROSS JOIN tasks ON tasks.name = chain.name
WHERE tasks.due_at > 0 AND tasks.next_run_at > CAST(@since AS INTEGER);

-- name: AgentTasksDue :many
-- Those that a due task sets off count too.
WITH RECURSIVE coming(name) AS (
  SELECT tasks.name FROM follows INDEXED BY follows_earlier CROSS JOIN tasks ON tasks.name = follows.earlier
  WHERE tasks.due_at > 0 AND tasks.next_run_at <= CAST(@until AS INTEGER)
  UNION
  SELECT tasks.name FROM coming CROSS JOIN follows ON follows.earlier = coming.name CROSS JOIN tasks ON tasks."key" = follows.task
  WHERE NOT tasks.scheduled AND NOT tasks.paused AND NOT tasks.needs_approval AND tasks.archived_at = 0)
SELECT whole_tasks.* FROM whole_tasks WHERE "key" IN (
  SELECT tasks."key" FROM tasks INDEXED BY tasks_agent_due WHERE due_at > 0 AND tasks.is_agent AND tasks.next_run_at <= CAST(@until AS INTEGER)
  ORDER BY tasks.next_run_at LIMIT CAST(@most AS INTEGER))
OR "key" IN (SELECT tasks."key" FROM coming CROSS JOIN tasks ON tasks.name = coming.name WHERE tasks.is_agent LIMIT CAST(@most AS INTEGER));

-- name: FirstUnapproved :one
SELECT name FROM tasks INDEXED BY tasks_approval
WHERE needs_approval AND NOT paused AND archived_at = 0 AND next_run_at <= CAST(@until AS INTEGER) LIMIT 1;
