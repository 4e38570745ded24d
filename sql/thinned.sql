-- A seeded sample: each row is kept with a chance that may depend on its values.
FROM $rows WHERE hash(hash(row_key) >> 1, $seed::UBIGINT) / 2 ** 64 < $rate
