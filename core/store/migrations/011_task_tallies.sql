-- The figures of a few tasks are found in this alone, however many others there are.
CREATE INDEX tallies_task ON tallies (task, agent, at, state, runs, doubtful, seconds, cost, tokens);
