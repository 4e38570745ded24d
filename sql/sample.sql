-- The $size distinct rows of highest priority: copies / u, with u uniform and drawn from the
-- row's values (priority sampling: Duffield, Lund and Thorup, 2007). Row order plays no part,
-- and a row with many copies is always taken.
SELECT
    row_key,
    copies,
    copies / ((hash(row_hash, $seed::UBIGINT) >> 11) + 1) * 2 ** 53 AS priority
FROM (
    SELECT $row_hash AS row_hash, min(row_key) AS row_key, count(*) AS copies
    FROM $rows GROUP BY ALL
)
ORDER BY priority DESC, row_hash
LIMIT $size
