-- A table macro whose query is written at bind time. The first subquery returns nothing: binding
-- it shows Python the source's columns as the caller sees them, before `plan` is bound.
$name($parameters) AS TABLE
SELECT dbclust_planned.*
FROM
    $peek
    query(${prefix}plan($function, to_json({$arguments})::VARCHAR, to_json({
        'database': current_database(),
        'search_path': current_setting('search_path'),
        'time_zone': current_setting('TimeZone'),
        'transaction': current_transaction_id(),
        'snapshot': txid_current(),
        'uncommitted_models': getvariable('dbclust_uncommitted_models')
    })::VARCHAR)) AS dbclust_planned
