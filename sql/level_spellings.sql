-- For each of the keys, some of its spellings, and whether a collation could take one of them for
-- a spelling of another key.
SELECT key, list(spelling ORDER BY spelling ASC)[:$most], bool_or(is_ambiguous)
FROM (
    SELECT key, spelling, count(DISTINCT coalesce(key::VARCHAR, '')) OVER alike > 1 AS is_ambiguous
    FROM (
        SELECT $key AS key, $spelling AS spelling
        FROM (SELECT any_value($column) AS $column FROM $rows GROUP BY $spelling)
    )
    WHERE spelling IS NOT NULL
    WINDOW alike AS (PARTITION BY strip_accents(lower(nfc_normalize(spelling))))
)
WHERE key IN ($keys)
GROUP BY key
