-- name: TallyRun :exec
INSERT INTO tallies (at, task, agent, state, runs, doubtful, seconds, cost, tokens)
SELECT at, task, agent, state, runs, doubtful, seconds, cost, tokens FROM run_tallies WHERE run_tallies.id = ?
ON CONFLICT DO UPDATE SET runs = runs + excluded.runs, doubtful = doubtful + excluded.doubtful, seconds = seconds + excluded.seconds,
  cost = cost + excluded.cost, tokens = tokens + excluded.tokens;

-- name: NthRunAfter :one
SELECT id FROM runs WHERE id > @after ORDER BY id LIMIT 1 OFFSET CAST(@skip AS INTEGER);

-- name: RenameAgentOfRuns :exec
UPDATE runs SET agent = @new WHERE agent = @old AND id > @after AND id <= @until;

-- name: NthTallyAfter :one
SELECT at FROM tallies WHERE at > @after ORDER BY at LIMIT 1 OFFSET CAST(@skip AS INTEGER);

-- name: CopyAgentTallies :exec
-- A preset that was removed may have left tallies under the new name.
INSERT INTO tallies (at, task, agent, state, runs, doubtful, seconds, cost, tokens)
SELECT at, task, CAST(@new AS TEXT), state, runs, doubtful, seconds, cost, tokens FROM tallies earlier WHERE earlier.agent = @old AND earlier.at >= @since AND earlier.at < @until
ON CONFLICT DO UPDATE SET runs = runs + excluded.runs, doubtful = doubtful + excluded.doubtful, seconds = seconds + excluded.seconds,
  cost = cost + excluded.cost, tokens = tokens + excluded.tokens;

-- name: DeleteAgentTallies :exec
DELETE FROM tallies WHERE agent = @old AND at >= @since AND at < @until;
