-- A database's file, if it has one that can be written, and the size of log that calls for a checkpoint.
SELECT path, parse_formatted_bytes(current_setting('checkpoint_threshold'))
FROM duckdb_databases()
WHERE database_name = $name AND type = 'duckdb' AND path IS NOT NULL AND NOT readonly
