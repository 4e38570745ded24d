-- struct_extract evaluates its key while binding.
(
    SELECT count(*) AS dbclust_peeked FROM (
        SELECT struct_extract(struct_pack(seen := 1), ${prefix}peek(typeof(struct_pack(*COLUMNS(*)))))
        FROM query(${prefix}reader('$prefix', '$name', $source)) WHERE false
    )
),
