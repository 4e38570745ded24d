-- The source's rows in order, each with its results.
SELECT $columns
FROM (
    SELECT *, $fetch((SELECT run FROM dbclust_result), row_key) AS found FROM dbclust_source
)
