-- The older APIs list every task with its history, which then lies together in this index. It is
-- one text, which can be joined to the next, because each column and each row costs much to read; see briefText.
ALTER TABLE runs ADD COLUMN brief TEXT AS (
  id || ' ' || queued_at || ' ' || started_at || ' ' || ended_at || ' ' || attempts || ' ' || unblocks || ' ' ||
  coalesce(exit_code, '') || ' ' || state || ' ' || reason || ' ' ||
  length(CAST("trigger" AS BLOB)) || ' ' || "trigger" || length(CAST(session AS BLOB)) || ' ' || session ||
  length(CAST(message AS BLOB)) || ' ' || message);
DROP INDEX runs_task;
CREATE INDEX runs_task ON runs (task, id, queued_at, ended_at, state, agent, brief); -- with all that a search of History asks

CREATE VIEW outputs AS SELECT run, CAST(iif(words = '', output, words) AS TEXT) AS text FROM details;

-- A copy of each short output lies with its task too, where it takes less time to read than to find among the details.
CREATE TABLE short_outputs (task INTEGER NOT NULL, run INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (task, run)) STRICT, WITHOUT ROWID;
CREATE VIEW short_outputs_due AS
SELECT task, run, run || ' ' || length(CAST(text AS BLOB)) || ' ' || text AS text FROM runs CROSS JOIN outputs ON run = runs.id
WHERE length(CAST(text AS BLOB)) < 500;
INSERT INTO short_outputs SELECT task, run, text FROM short_outputs_due ORDER BY task, run;
CREATE TRIGGER output_added AFTER INSERT ON details BEGIN
  INSERT INTO short_outputs SELECT task, run, text FROM short_outputs_due WHERE run = new.run;
END;
CREATE TRIGGER output_changed AFTER UPDATE ON details WHEN new.words != old.words OR new.output != old.output BEGIN
  DELETE FROM short_outputs WHERE task = (SELECT task FROM runs WHERE id = new.run) AND run = new.run;
  INSERT INTO short_outputs SELECT task, run, text FROM short_outputs_due WHERE run = new.run;
END;
CREATE TRIGGER output_deleted AFTER DELETE ON runs BEGIN
  DELETE FROM short_outputs WHERE task = old.task AND run = old.id;
END;
