-- Everything called $names (in lower case), and the settings that decide which one a name means.
SELECT to_json({
    'database': current_database(),
    'schema': current_schema(),
    'search_path': current_setting('search_path'),
    'objects': (
        SELECT list({
            'database': database_name,
            'schema': schema_name,
            'name': name,
            'is_view': is_view,
            'engine': type,
            'read_only': readonly
        })
        FROM (
            SELECT database_name, schema_name, table_name AS name, false AS is_view
            FROM duckdb_tables() WHERE lower(table_name) IN ($names)
            UNION ALL
            SELECT database_name, schema_name, view_name, true
            FROM duckdb_views() WHERE lower(view_name) IN ($names)
        ) JOIN duckdb_databases() USING (database_name)
    ),
    'comments': (
        SELECT list([database_name, schema_name, table_name, column_name, comment])
        FROM duckdb_columns()
        WHERE lower(table_name) IN ($names) AND comment IS NOT NULL
    ),
    'keys': (
        SELECT list([database_name, schema_name, table_name] || constraint_column_names)
        FROM duckdb_constraints()
        WHERE lower(table_name) IN ($names)
          AND (constraint_type = 'PRIMARY KEY'
               OR constraint_type = 'UNIQUE' AND len(constraint_column_names) = 1)
    )
})
