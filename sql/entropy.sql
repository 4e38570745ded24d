-- Per categorical column: its levels, and its entropy per level, H = -(1/m) sum p ln p.
-- Missing values are a level of their own.
SELECT
    feature,
    present,
    levels,
    -(terms / 2 ** 62 + if(gaps > 0, gaps * ln(greatest(gaps, 1e-300)), 0))
        / (levels + (gaps > 0)::INTEGER) AS entropy,
    is_padded,
    has_codes,
    markers,
    like_numbers,
    like_uuids,
    like_dates,
    figure_levels,
    has_markers,
    hashes_collide
FROM (SELECT *, 1 - mass::DOUBLE / $total AS gaps FROM ($levels))
