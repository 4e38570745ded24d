-- A checksum of some rows. See `checksum_sql`.
SELECT sum(hash($values, CASE WHEN $may_have_edits THEN hash($shifted) END))::VARCHAR FROM $rows
