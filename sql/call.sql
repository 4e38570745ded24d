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
    -- range() yields 2,048 rows between two checks for an interrupt. There are two branches so
    -- that the caller's idle thread can take one, and free DuckDB's worker for the job's own SQL.
    dbclust_waited AS MATERIALIZED (
        (
            SELECT run FROM range(1::BIGINT << 50), dbclust_loaded
            WHERE CASE WHEN range % 2048 = 0 THEN ${prefix}poll(run, 0) END LIMIT 1
        )
        UNION ALL
        (
            SELECT run FROM range(1::BIGINT << 50), dbclust_loaded
            WHERE CASE WHEN range % 2048 = 0 THEN ${prefix}poll(run, 1) END LIMIT 1
        )
    ),
    dbclust_finished AS MATERIALIZED (
        SELECT max(run) AS run, ${prefix}finish(max(run)) AS outcome FROM dbclust_waited
    ),
    dbclust_result AS MATERIALIZED (
        SELECT run, outcome.size FROM dbclust_finished
        WHERE CASE WHEN outcome.failure IS NULL THEN true ELSE error(outcome.failure) END
    )
$output
