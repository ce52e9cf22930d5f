-- Each pass asks when an agent is next to run, to keep the machine awake for it. A skipped time is due, but is not next.
CREATE INDEX tasks_agent_due ON tasks (next_run_at) WHERE due_at > 0 AND is_agent;
CREATE INDEX tasks_agent_follows ON tasks (name) WHERE follows AND is_agent;
