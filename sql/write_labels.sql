-- One batch of labels. The range of row ids lets DuckDB skip the rest of the table.
UPDATE $table AS target
SET $label_column = labels.label
FROM $labels AS labels
WHERE target.rowid = labels.row_key AND target.rowid BETWEEN $first AND $last
