-- The query behind every SQL form. Python does the work on a thread of its own; this statement
-- waits for it in short polls, so that DuckDB can interrupt it. A write commits in the last step,
-- which an interrupted statement never reaches.
WITH
    $source
    dbclust_opened AS MATERIALIZED (
        SELECT ${prefix}open(
            $request, $catalog, $refusal, current_connection_id(), current_query_id()
        ) AS run
    ),
    dbclust_loaded AS MATERIALIZED (SELECT run FROM dbclust_opened WHERE $loading),
    -- One poll per vector of range(). There are two branches so that the caller's idle thread can
    -- take one, and free DuckDB's worker for the job's own SQL.
    dbclust_finished AS MATERIALIZED (
        SELECT max(run) AS run, ${prefix}finish(max(run)) AS outcome
        FROM (
            (FROM (SELECT ${prefix}poll((FROM dbclust_loaded), 0) AS run FROM range(1::BIGINT << 50))
                WHERE run > 0 LIMIT 1)
            UNION ALL
            (FROM (SELECT ${prefix}poll((FROM dbclust_loaded), 1) AS run FROM range(1::BIGINT << 50))
                WHERE run > 0 LIMIT 1)
        )
    ),
    dbclust_result AS MATERIALIZED (
        SELECT run, outcome.size FROM dbclust_finished
        WHERE CASE WHEN outcome.failure IS NULL THEN true ELSE error(outcome.failure) END
    )
$output
