-- Each column's spellings with their counts. One hash table for all is fastest on few rows.
SELECT feature, spelling, count(*) AS copies
FROM (SELECT unnest([$features]) AS feature, unnest([$columns]) AS spelling FROM (SELECT $texts FROM $rows))
GROUP BY ALL
