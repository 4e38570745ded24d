-- The labels of consecutive rows, as one list. Indexing it takes half the time of a join.
UPDATE $table AS target
SET $label_column = batch.labels[target.rowid - ($first - 1)]
FROM $labels AS batch
WHERE target.rowid BETWEEN $first AND $last
