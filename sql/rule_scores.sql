-- Per label, how many rows there are, and how many of them each rule selects.
SELECT $label, count(*), $selected FROM $rows GROUP BY 1
