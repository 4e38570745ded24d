-- How many rows hold each pair of values.
SELECT $first, $second, count(*) FROM $rows GROUP BY ALL ORDER BY ALL
