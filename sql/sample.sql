-- The distinct rows of highest priority: copies / u, with u uniform and drawn from the
-- row's values (priority sampling: Duffield, Lund and Thorup, 2007). Row order plays no part,
-- and a row with many copies is always taken.
SELECT
    row_hash,
    row_key,
    copies,
    copies::DOUBLE / ((hash(row_hash, $seed::UBIGINT) >> 11) + 1) * 2 ** 53 AS priority
FROM $hashes
$highest
