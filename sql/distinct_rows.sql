-- The distinct rows with their counts. Text comes as it is spelt, and as the key it compares by.
SELECT *, $keys FROM ($counted)
