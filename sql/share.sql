-- Steps of call.sql for a table, which the job reads in place if its cursor sees the same rows.
-- A scan that is joined with an empty step is skipped: the checksum unless `unsure` has a row, and
-- sending the rows unless `unshared` has one.
${prefix}unsure AS MATERIALIZED (SELECT run FROM ${prefix}started WHERE NOT $is_autocommit),
${prefix}shared AS MATERIALIZED (
    SELECT run FROM ${prefix}started
    WHERE ${prefix}share(run, NOT EXISTS (FROM ${prefix}unsure), ($checksum))
),
${prefix}waited AS MATERIALIZED ($wait),
${prefix}unshared AS MATERIALIZED (SELECT run FROM ${prefix}waited WHERE ${prefix}needs_rows(run)),
