-- The run of an earlier step, once its job is ready: one poll per vector of range(). There are two
-- branches so that the caller's idle thread can take one, and free DuckDB's worker for the job.
SELECT max(run) AS run
FROM (
    (FROM (SELECT ${prefix}poll((FROM $prefix$step), $first) AS run FROM range(1125899906842624))
        WHERE run > 0 LIMIT 1)
    UNION ALL
    (FROM (SELECT ${prefix}poll((FROM $prefix$step), $second) AS run FROM range(1125899906842624))
        WHERE run > 0 LIMIT 1)
)
