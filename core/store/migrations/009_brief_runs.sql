-- The older APIs list every task with its history, which then lies together in this index. It is
-- one text, because each column costs as much to read as the row; see briefRun.
ALTER TABLE runs ADD COLUMN brief TEXT AS (
  task || ' ' || id || ' ' || queued_at || ' ' || started_at || ' ' || ended_at || ' ' || attempts || ' ' || unblocks || ' ' ||
  coalesce(exit_code, '') || ' ' || state || ' ' || reason || ' ' ||
  length(CAST("trigger" AS BLOB)) || ' ' || "trigger" || length(CAST(session AS BLOB)) || ' ' || session || message);
DROP INDEX runs_task;
CREATE INDEX runs_task ON runs (task, id, queued_at, brief);

-- So does a copy of each short output, which takes less time to read than to find among the details.
CREATE TABLE short_outputs (task INTEGER NOT NULL, run INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (task, run)) STRICT, WITHOUT ROWID;
CREATE VIEW short_outputs_due AS
SELECT task, run, iif(words = '', output, words) AS text FROM runs CROSS JOIN details ON run = runs.id
WHERE length(CAST(iif(words = '', output, words) AS BLOB)) < 500;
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
