-- The databases that hold models, the current one last, and whether their tables are of format 2.
SELECT database_name, bool_or(table_name = 'groups')
FROM duckdb_tables()
WHERE schema_name = $schema
GROUP BY database_name
HAVING bool_or(table_name = 'models')
ORDER BY database_name = current_database() ASC, database_name ASC
