-- Each value of an outcome in each cluster, with its rows and their weight.
SELECT own_group, own_label, value, size, weight, $key AS key
FROM (
    SELECT own_group, own_label, $value AS value, count(*) AS size, fsum(own_weight) AS weight
    FROM $rows
    GROUP BY ALL
)
ORDER BY own_group ASC, own_label ASC, value ASC
