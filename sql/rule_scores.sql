-- Per group and label, the weight of the rows and of those that each rule selects; then the
-- number of rows that each rule selects.
SELECT own_group, own_label, fsum(own_weight), [$weights], [$counts]
FROM (SELECT own_group, own_label, own_weight, $tests FROM $rows)
WHERE own_group IS NOT NULL
GROUP BY own_group, own_label
ORDER BY 1 ASC, 2 ASC
