-- How many rows of a text column each way of reading it fails on, with an example of each.
SELECT
    sum(copies)::BIGINT AS present,
    count(*) AS levels,
    bool_or(regexp_matches(key, '^[+-]?0[0-9]+$$')) AS has_leading_zero,
    bool_or(regexp_full_match(key, '[^.,]*')) AS has_plain,
    min(key) FILTER (regexp_matches(key, '[.,]')) AS separated,
    bool_and(regexp_full_match(key, '\+?[0-9 ]{7,}')) AS are_long_digits,
    min(strlen(key)) AS shortest,
    max(strlen(key)) AS longest,
    [$failures] AS failures,
    [$examples] AS examples,
    [$checksums] AS checksums
FROM (
    SELECT key, copies, $readings
    FROM $keys
    WHERE key NOT IN ('', $markers)
)
