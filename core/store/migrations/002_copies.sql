-- Two more reasons to fail. SQLite cannot alter a CHECK, and rebuilding the table would delete
-- every run's details with it. Loosening the stored text is safe: no row can break the new rule.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, ' budget interrupted ', ' budget interrupted copy setup ') WHERE name = 'runs';
PRAGMA writable_schema = RESET;
