-- For SQLite, which has no regular expressions and lowers only ASCII: $text as a level's key.
-- Each row of $respellings is one replacement, and they are made in turn.
WITH RECURSIVE folding(done, v) AS (
    SELECT 0, lower($text)
    UNION ALL SELECT step, replace(v, old, new)
    FROM folding JOIN $respellings ON step = done + 1
)
SELECT trim(v) FROM folding ORDER BY done DESC LIMIT 1
