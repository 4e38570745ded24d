-- struct_extract evaluates its key while binding.
(
    SELECT count(*) FROM (
        SELECT struct_extract({'seen': 1}, ${prefix}peek(typeof(struct_pack(*COLUMNS(*)))))
        FROM query(${prefix}reader(to_json("source")::VARCHAR)) WHERE false
    )
),
