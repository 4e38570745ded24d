-- See binding/probe.py. A prepared statement runs in a later transaction than it was bound in.
-- DuckDB 1.5 fixes the transaction's id when it binds, but not its time; and txid_current() is an
-- internal error while the current database is another engine's.
(
    $can_probe AND (SELECT n >= $count FROM $counter)
    AND current_transaction_id() = $transaction AND epoch_us(get_current_timestamp()) = $began_at
)
