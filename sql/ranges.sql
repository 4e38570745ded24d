-- Per numeric column, in order: how many finite values it has, and the least and the greatest.
SELECT
    unnest(range($count)) AS place,
    unnest([unpack(count(COLUMNS(*)))]) AS present,
    unnest([unpack(min(COLUMNS(*)))]) AS low,
    unnest([unpack(max(COLUMNS(*)))]) AS high
FROM (SELECT $numbers FROM $rows)
