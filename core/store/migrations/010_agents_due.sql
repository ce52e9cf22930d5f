-- Each pass asks when the next agent task is due, to keep the machine awake for it.
CREATE INDEX tasks_agent_due ON tasks (due_at) WHERE due_at > 0 AND is_agent;
