-- What SQLite provides and sqlc does not know of. This file is never run.
CREATE TABLE sqlite_sequence (name TEXT NOT NULL, seq INTEGER NOT NULL);
