-- More facts for catalog.sql: the comments and keys of those tables.
, 'comments', (
    SELECT list(json_array(database_name, schema_oid, table_name, column_name, comment))
    FROM duckdb_columns()
    WHERE lower(table_name) IN ($names) AND comment IS NOT NULL
),
'keys', (
    SELECT list(json_array(database_name, schema_oid, table_name, constraint_column_names))
    FROM duckdb_constraints()
    WHERE lower(table_name) IN ($names)
      AND (constraint_type = 'PRIMARY KEY'
           OR constraint_type = 'UNIQUE' AND len(constraint_column_names) = 1)
)
