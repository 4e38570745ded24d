-- The rows and the weight of each cluster of each group.
SELECT own_group, own_label, count(*) AS size, fsum(own_weight) AS weight
FROM $rows
WHERE own_label IS NOT NULL
GROUP BY ALL
HAVING max(own_weight) > 0
ORDER BY 1 ASC, 2 ASC
