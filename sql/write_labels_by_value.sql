-- A user's column called rowid hides the row id from UPDATE. Equal rows have equal labels, so
-- whole rows are matched instead.
UPDATE $table AS target
SET $label_column = labels.label
FROM (
    SELECT DISTINCT $references, label FROM $relation JOIN $labels USING (row_key)
) AS labels
WHERE $same_values
