-- The entropy, in bits, of the grid over each candidate subspace, and how many cells are in use.
--   grid(bins, copies)           a row's bin in every column, as a list
--   candidates(id, c0, c1, ...)  the list positions of a subspace's columns
-- `cell` packs a row's bins in those columns into an integer. Copies and terms are summed as
-- integers, so that the order of rows cannot change the last digit.
WITH cells AS (
    SELECT id, $cell AS cell, sum(copies)::DOUBLE / $copies AS share
    FROM grid CROSS JOIN candidates
    GROUP BY ALL
)
SELECT sum((-share * log2(share) * 2 ** 52)::BIGINT) / 2 ** 52 AS entropy, count(*) AS cells
FROM cells
GROUP BY id
ORDER BY id
