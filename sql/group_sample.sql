-- Per group, its distinct rows: all up to a limit, else those of highest priority. A group whose
-- weights are all 0 weighs its rows equally; in any other, such rows take no part.
WITH hashes AS (
    SELECT $names, row_hash, min(row_key) AS row_key, count(*) AS all_copies,
        count(*) FILTER (ticks > 0) AS counted_copies, sum(ticks)::BIGINT AS own_ticks
    FROM (SELECT $keys, $row_hash AS row_hash, row_key, $ticks AS ticks FROM $rows)
    GROUP BY ALL
), weighed AS (
    SELECT $names, row_hash, row_key,
        CASE WHEN own_ticks > 0 THEN counted_copies ELSE all_copies END AS copies,
        CASE WHEN own_ticks > 0 THEN own_ticks ELSE all_copies END AS ticks,
        own_ticks > 0 AS is_weighed
    FROM hashes
    QUALIFY own_ticks > 0 OR max(own_ticks) OVER (PARTITION BY $names) = 0
)
SELECT *,
    count(*) OVER (PARTITION BY $names) AS distinct_rows,
    row_number() OVER (PARTITION BY $names ORDER BY priority DESC, row_hash) AS place
FROM ($prioritised)
QUALIFY distinct_rows <= $exact_limit OR place <= $size + 1
-- A sampled group starts with the row that only sets its threshold.
ORDER BY $names, (distinct_rows > $exact_limit AND place > $size) DESC, row_hash
