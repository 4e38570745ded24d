-- Whether some words, in lower case and between spaces, hold the name of a TEMP object.
EXISTS (
    FROM (
        SELECT table_name AS name FROM duckdb_tables() WHERE database_name = 'temp'
        UNION ALL
        SELECT view_name FROM duckdb_views() WHERE database_name = 'temp' AND NOT internal
        UNION ALL
        SELECT function_name FROM duckdb_functions() WHERE $has_calls AND database_name = 'temp'
    )
    WHERE contains(
        $words, concat(' ', trim(regexp_replace(lower(name), '[^\pL\pN_]+', ' ', 'g')), ' ')
    )
)
