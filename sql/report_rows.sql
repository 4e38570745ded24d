-- A result table, fetched from Python a vector at a time.
SELECT unnest(found)
FROM (
    SELECT $fetch(run, place) AS found
    FROM (SELECT run, unnest(range(size)) AS place FROM dbclust_result)
)
