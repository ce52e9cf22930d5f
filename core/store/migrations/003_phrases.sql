-- The run's message as JSON, for wording in any language; see task.Run.Phrase. Older runs have only the English.
ALTER TABLE runs ADD COLUMN phrase TEXT NOT NULL DEFAULT '';
