-- A text column's keys with their counts. Each spelling is turned into its key once: the key
-- names `copies`, or DuckDB would move a later test of it below the count, to run on every row.
SELECT if(copies > 0, $key, NULL) AS key, sum(copies)::BIGINT AS copies
FROM (SELECT $text AS spelling, count(*) AS copies FROM $rows GROUP BY ALL)
GROUP BY ALL
