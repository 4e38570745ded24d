-- Every row, with a value from a small table; NULL where that has no match.
SELECT own.*, known.$name FROM $rows AS own LEFT JOIN $table AS known ON $same
