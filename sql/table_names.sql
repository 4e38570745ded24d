-- The user's tables and views.
SELECT DISTINCT name
FROM (
    SELECT database_name, schema_name, table_name AS name FROM duckdb_tables() WHERE NOT internal
    UNION ALL
    SELECT database_name, schema_name, view_name FROM duckdb_views() WHERE NOT internal
)
WHERE database_name <> 'dbclust_probe' AND schema_name <> 'dbclust_models'
ORDER BY name ASC
