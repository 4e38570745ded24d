-- How each way of reading a text column as numbers or dates fares on its distinct values.
-- A word has no digit and recurs, as `refused` may among incomes; it is counted apart.
SELECT
    sum(copies)::BIGINT AS present,
    count(*) AS levels,
    coalesce(min(key, $max_words) FILTER (is_word), []) AS words,
    bool_or(regexp_matches(key, '^[+-]?0[0-9]+$$') OR regexp_full_match(key, '[0-9]{19,}')) AS has_codes,
    bool_and(regexp_full_match(key, '\+?[0-9 ]{7,}')) AS are_long_digits,
    min(key) FILTER (regexp_matches(key, '[0-9][.,/-]')) AS separated,
    bool_or(contains(key, ':')) AS has_clock,
    min(strlen(key)) AS shortest,
    max(strlen(key)) AS longest,
    coalesce(sum(copies) FILTER (is_stray), 0)::BIGINT AS stray_rows,
    count(*) FILTER (is_stray) AS stray_levels,
    bool_or(key = $name) AS has_name,
    [$failures] AS failures,
    [$examples] AS examples,
    [$clashes] AS clashes,
    [$checksums] AS checksums
FROM (
    SELECT *, NOT is_word AND coalesce($values) IS NULL AS is_stray
    FROM (
        SELECT key, copies, $readings,
            $allows_words AND copies > 1 AND key <> $name AND NOT regexp_matches(key, '[0-9]') AS is_word
        FROM $keys
        WHERE key NOT IN ('', $markers)
    )
)
