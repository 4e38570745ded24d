-- Each column's spellings with their counts. One hash table for all is fastest on few rows.
SELECT feature, spelling, count(*) AS copies, $mass AS mass
FROM (
    SELECT unnest([$features]) AS feature, unnest([$columns]) AS spelling, weight
    FROM (SELECT $texts, $weight AS weight FROM $rows)
)
GROUP BY ALL
