-- name: NextAgentDue :one
SELECT due_at FROM tasks INDEXED BY tasks_agent_due WHERE due_at > 0 AND is_agent AND due_at > CAST(@since AS INTEGER) ORDER BY due_at LIMIT 1;

-- name: AgentTasksDue :many
SELECT * FROM whole_tasks WHERE "key" IN (
  SELECT "key" FROM tasks WHERE due_at > 0 AND tasks.is_agent AND due_at <= CAST(@until AS INTEGER) ORDER BY due_at LIMIT CAST(@most AS INTEGER));
