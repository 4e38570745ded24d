-- The state of the connection that runs this. binding/caller.py reads it.
json_object(
    'database', current_database(),
    'search_path', current_setting('search_path'),
    'transaction', current_transaction_id(),
    'began_at', epoch_us(get_current_timestamp()),
    'uncommitted_models', getvariable('dbclust_uncommitted_models'),
    'unseen_groups', getvariable('dbclust_unseen_groups'),
    'settings', json_object($settings)
)::VARCHAR
