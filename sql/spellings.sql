-- How many rows of a text column each way of reading it fails on, with an example of each.
SELECT
    sum(copies)::BIGINT AS present,
    count(*) AS levels,
    bool_or(regexp_matches(key, '^[+-]?0[0-9]+$$')) AS has_leading_zero,
    bool_or(regexp_full_match(key, '[^.,]*')) AS has_plain,
    min(key) FILTER (regexp_matches(key, '[.,]')) AS separated,
    bool_and(regexp_full_match(key, '\+?[0-9 ]{7,}')) AND min(strlen(key)) = max(strlen(key))
        AS is_fixed_width,
    [$failures] AS failures,
    [$examples] AS examples,
    [$checksums] AS checksums
FROM (
    SELECT key, copies, $readings
    FROM (SELECT $key AS key, count(*) AS copies FROM $rows GROUP BY ALL)
    WHERE key NOT IN ('', $markers)
)
