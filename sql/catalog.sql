-- Everything called $names (in lower case), and the settings that decide which one a name means.
-- Schemas go by their ids, since nested ones need not differ in name.
SELECT json_object(
    'database', current_database(),
    'search_path', current_setting('search_path'),
    'databases', (SELECT list(json_array(database_name, type, readonly)) FROM duckdb_databases()),
    'schemas', (
        SELECT list(json_array(database_name, oid, schema_name, $parent)) FROM duckdb_schemas()
    ),
    'objects', (
        SELECT list(found) FROM (
            SELECT json_array(database_name, schema_oid, table_name, false) AS found
            FROM duckdb_tables() WHERE lower(table_name) IN ($names)
            UNION ALL
            SELECT json_array(database_name, schema_oid, view_name, true)
            FROM duckdb_views() WHERE lower(view_name) IN ($names)
        )
    )
    $columns
)
