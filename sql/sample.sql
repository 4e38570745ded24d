-- Each distinct row's priority: its weight over u, with u uniform and drawn from the row's values
-- (priority sampling: Duffield, Lund and Thorup, 2007). Row order plays no part, and a heavy row
-- is always taken. `claim` is the weight, or a cap on it.
SELECT *, claim / $uniform AS priority
FROM (SELECT *, least(ticks::DOUBLE, $cap) AS claim FROM $hashes)
