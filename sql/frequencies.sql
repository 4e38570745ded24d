-- How often each level of each categorical column occurs, from one scan.
-- A level is compared by its key; the missing level's key is ''.
SELECT
    feature,
    $key AS key,
    sum(copies)::BIGINT AS copies,
    sum(mass)::DECIMAL(38, 0) AS mass,
    bool_or(spelling <> $trimmed) AS is_padded,
    bool_or(regexp_full_match(spelling, '[A-Z]{2}') AND spelling <> 'NA') AS is_code
FROM ($spellings)
WHERE spelling IS NOT NULL
GROUP BY ALL
