-- name: NthOfPile :one
-- It gives the id of a pile's newest run after so many, and reads no more entries than that.
SELECT id FROM runs INDEXED BY runs_pile WHERE task = @task AND ended_at > 0 AND pile = CAST(@pile AS TEXT) ORDER BY id DESC LIMIT 1 OFFSET CAST(@keep AS INTEGER);

-- name: NthUnskipped :one
-- It is NthOfPile over all piles but the skips.
SELECT id FROM runs INDEXED BY runs_pile WHERE runs.task = @task AND ended_at > 0 AND pile = 'read'
UNION ALL SELECT id FROM runs INDEXED BY runs_pile WHERE runs.task = @task AND ended_at > 0 AND pile = 'report'
UNION ALL SELECT id FROM runs INDEXED BY runs_pile WHERE runs.task = @task AND ended_at > 0 AND pile = 'success'
UNION ALL SELECT id FROM runs INDEXED BY runs_pile WHERE runs.task = @task AND ended_at > 0 AND pile = 'failure'
ORDER BY id DESC LIMIT 1 OFFSET CAST(@keep AS INTEGER);

-- name: PrunePile :execrows
-- The rest of a long history goes when later runs end, so that no start waits for it.
DELETE FROM runs WHERE id IN (
  SELECT id FROM runs old INDEXED BY runs_pile WHERE old.task = @task AND old.ended_at > 0 AND old.pile = CAST(@pile AS TEXT) AND old.id <= @newest
    AND old.id != @ended AND old.id != @attention AND old.id != @success
    AND NOT EXISTS (SELECT 1 FROM results part JOIN results whole ON whole.run = part.latest
      WHERE part.run = old.id AND (whole.stage = 'new' OR whole.stage = 'waiting' OR whole.stage = 'discarded'))
    AND (NOT old.is_agent OR old.rounds = 0 OR EXISTS (SELECT 1 FROM runs newer WHERE newer.task = @task AND newer.id > old.id AND newer.rounds > 0))
  ORDER BY old.id LIMIT 200);
