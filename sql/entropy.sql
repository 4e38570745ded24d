-- Per categorical column: its levels, and its entropy per level, H = -(1/m) sum p ln p.
-- Missing values are a level of their own. Terms are summed as integers, so that the order of
-- rows cannot change the last digit.
SELECT
    feature,
    present,
    levels,
    -(terms / 2 ** 62 + if(gaps > 0, gaps * ln(greatest(gaps, 1e-300)), 0))
        / (levels + (gaps > 0)::INTEGER) AS entropy,
    is_padded,
    has_codes,
    markers,
    like_numbers,
    like_uuids
FROM (
    SELECT
        feature,
        sum(copies)::BIGINT AS present,
        count(*) AS levels,
        1 - present / $row_count AS gaps,
        sum((copies / $row_count * ln(copies / $row_count) * 2 ** 62)::BIGINT) AS terms,
        bool_or(is_padded) AS is_padded,
        bool_or(is_code) AS has_codes,
        coalesce(sum(copies) FILTER (key IN ($markers)), 0)::BIGINT AS markers,
        coalesce(sum(copies) FILTER (regexp_full_match(key, $like_number)), 0)::BIGINT
            AS like_numbers,
        bool_and(strlen(key) = 36 AND try_cast(key AS UUID) IS NOT NULL) AS like_uuids
    FROM ($frequencies)
    WHERE key <> ''
    GROUP BY feature
)
