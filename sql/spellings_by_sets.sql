-- Each column's spellings with their counts. A hash table per column is fastest on many rows.
SELECT CASE $feature END AS feature, coalesce($columns) AS spelling, count(*) AS copies, $mass AS mass
FROM (SELECT $texts, $weight AS weight FROM $rows)
GROUP BY GROUPING SETS ($columns)
