-- Steps of call.sql for a table, which the job reads in place if its cursor sees the same rows.
-- In autocommit any snapshot taken during the statement will do for a report, so it needs no
-- checksum; rows that get labels, or that the caller's filter chose, must match the job's.
-- A scan that is joined with an empty step is skipped: the checksum unless `unsure` has a row, and
-- sending the rows unless `unshared` has one.
${prefix}unsure AS MATERIALIZED (
    FROM (SELECT NOT $is_autocommit AS may_have_edits) WHERE $must_match OR may_have_edits
),
${prefix}shared AS MATERIALIZED (
    SELECT run FROM ${prefix}started
    WHERE ${prefix}share(run, (FROM ${prefix}unsure), ($checksum))
),
${prefix}waited AS MATERIALIZED ($wait),
${prefix}unshared AS MATERIALIZED (SELECT run FROM ${prefix}waited WHERE ${prefix}needs_rows(run)),
