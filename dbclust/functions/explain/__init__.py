"""The functions that explain a label column. Each is declared in the module of its name.

Reading: `origin` finds the fit, `labels` and `sampling` the rows, and `reading` makes them
`labelled` rows, whose `attributes` hold each column's values.
Profiles: `bins`, then `traits` and `number_traits`, with `totals` over all rows.
Rules: `rule_search` and `tree_search` ask `splits` and `cuts` for `conditions` that meet `goals`;
`predicates` and `operands` write those as SQL, and `selections` runs it.
"""
