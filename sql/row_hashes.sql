-- The distinct rows by their hash: one row's key, how many rows, and their weight in ticks.
SELECT row_hash, min(row_key) AS row_key, count(*) AS copies, sum(ticks)::BIGINT AS ticks
FROM (SELECT $row_hash AS row_hash, row_key, $ticks AS ticks FROM $rows)
WHERE $condition
GROUP BY row_hash
