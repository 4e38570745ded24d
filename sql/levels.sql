-- Per categorical column: sums over its levels, without the missing one. The terms of the entropy
-- are summed as integers, so that the order of rows cannot change the last digit.
-- The test of the key names `copies`, or DuckDB would move it below the count, to run on every row.
SELECT
    feature,
    sum(copies)::BIGINT AS present,
    count(*) AS levels,
    sum(mass)::DECIMAL(38, 0) AS mass,
    sum((mass::DOUBLE / $total * ln(greatest(mass, 1)::DOUBLE / $total) * 2 ** 62)::BIGINT) AS terms,
    bool_or(is_padded) AS is_padded,
    bool_or(is_code) AS has_codes,
    coalesce(sum(copies) FILTER (key IN ($number_markers)), 0)::BIGINT AS markers,
    coalesce(sum(copies) FILTER (is_figure AND NOT is_date), 0)::BIGINT AS like_numbers,
    bool_and(strlen(key) = 36 AND try_cast(key AS UUID) IS NOT NULL) AS like_uuids,
    coalesce(sum(copies) FILTER (is_date), 0)::BIGINT AS like_dates,
    count(*) FILTER (is_figure) AS figure_levels,
    bool_or(key IN ($markers)) AS has_markers,
    count(DISTINCT hash(key)) < count(*) AS hashes_collide
FROM (
    SELECT *, regexp_full_match(key, $like_date) AS is_date,
        is_date OR regexp_full_match(key, $like_number) AS is_figure
    FROM $frequencies
    WHERE if(copies > 0, key, '') <> ''
)
GROUP BY feature
