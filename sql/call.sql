-- The query behind every SQL form. Python does the work on a thread of its own; this statement
-- waits for it in short polls, so that DuckDB can interrupt it. A write commits in the last step,
-- which an interrupted statement never reaches. The prefix keeps the steps from hiding a table.
WITH
    ${prefix}started AS MATERIALIZED (
        SELECT ${prefix}start(
            '$prefix', $request, $caller, $catalog, $refusal,
            current_connection_id(), current_query_id()
        ) AS run
    ),
    $steps
    ${prefix}loaded AS MATERIALIZED (SELECT run FROM ${prefix}started WHERE $loading),
    ${prefix}finished AS MATERIALIZED (SELECT run, ${prefix}finish(run) AS outcome FROM ($wait)),
    ${prefix}result AS MATERIALIZED (
        SELECT run, struct_extract(outcome, 'size') AS size FROM ${prefix}finished
        WHERE CASE
            WHEN struct_extract(outcome, 'failure') IS NULL THEN true
            ELSE error(struct_extract(outcome, 'failure'))
        END
    )
$output
