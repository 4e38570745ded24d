-- Each cluster's rows at its own rate.
SELECT place AS row_key, chosen, $columns
FROM (SELECT *, row_number() OVER () AS place FROM $rows)
JOIN (VALUES $rates) AS rates (label, rate) ON label = $label
WHERE hash(place, $seed::UBIGINT) / 2 ** 64 < rate
