-- A table macro whose query is written at bind time. The first subquery returns nothing: binding
-- it shows Python the source's columns as the caller sees them, before `plan` is bound.
$name($parameters) AS TABLE
SELECT dbclust_planned.*
FROM
    $peek
    query(${prefix}plan('$prefix', '$name', $arguments, $caller)) AS dbclust_planned
