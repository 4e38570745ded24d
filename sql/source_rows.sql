-- The source's rows, each with its results.
SELECT $columns
FROM (SELECT *, $prefix$fetch((SELECT run FROM ${prefix}result), row_key) AS found FROM $source)
