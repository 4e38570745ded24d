-- A result table, fetched from Python a vector at a time.
SELECT $columns
FROM (
    SELECT $prefix$fetch(run, place) AS found
    FROM (SELECT run, unnest(range(size)) AS place FROM ${prefix}result)
)
