-- The rows, and their weight, that went from each old label to each new one.
SELECT own_group, $old AS before, $new AS after, count(*) AS size, fsum($weight) AS weight
FROM $rows
GROUP BY ALL
ORDER BY 1 ASC, 2 ASC NULLS LAST, 3 ASC NULLS LAST
LIMIT $most
