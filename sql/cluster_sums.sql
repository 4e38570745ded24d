-- Per cluster and column, the weighted sum of the values that are present, and their weight.
SELECT own_group, own_label, [$sums], [$weights]
FROM (SELECT own_group, own_label, own_weight, $values FROM $rows)
GROUP BY own_group, own_label
