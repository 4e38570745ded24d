"""From the terms to the row's cluster: the highest score, or the nearest point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.rows import Array
from .dialect import at_most, case, coalesce
from .forms import Form, Points
from .layouts import PREFIX, Constants
from .levels import UNSEEN_CELL
from .query import Query, total
from .terms import Term

_NO_CANDIDATE = -1e300  # the score of one that the row's group lacks
_SATURATED = "700"  # PostgreSQL fails where exp underflows
_POINTS = f"{PREFIX}points"


class Choice(NamedTuple):
    """`clusters` gives, per group, the number that stands for each of its method's labels."""

    query: Query
    forms: Sequence[Form]
    clusters: Sequence[Array]
    amounts: list[Term]
    levels: list[Term]

    def sql(self) -> str:
        points = {at: form.points for at, form in enumerate(self.forms) if form.points}
        is_scored = any(form.scores for form in self.forms)
        return coalesce(
            self._nearest(points) if points else "NULL", self._highest() if is_scored else "NULL"
        )

    def _highest(self) -> str:
        query, count = self.query, max(len(f.scores.bias) for f in self.forms if f.scores)
        bias = np.full((len(self.forms), count), _NO_CANDIDATE)
        clusters = np.zeros(bias.shape, np.int64)
        slopes, squares = np.zeros((2, len(self.amounts), *bias.shape))
        tables = [[np.zeros((UNSEEN_CELL, count))] for _ in self.levels]
        for group, form in enumerate(self.forms):
            own = len(form.scores.bias) if form.scores else 0
            for table, term in zip(tables, self.levels, strict=True):
                if (place := term.places.get(group)) is not None:
                    table.append(np.zeros((form.levels[place].cell_of_code.max(), count)))
                    if form.scores:  # the unseen level's score moves into the bias
                        given = _relative(form.scores.tables[place])
                        table[-1][:, :own] = (given - given[0])[1 : 1 + len(table[-1])]
            if not (scores := form.scores):
                continue
            clusters[group, :own] = self.clusters[group][scores.labels]
            bias[group, :own] = _relative(scores.bias + sum(each[0] for each in scores.tables))
            for at, term in enumerate(self.amounts):
                if (place := term.places.get(group)) is not None:
                    slopes[at, group, :own] = _relative(scores.slopes[place])
                    if scores.squares is not None:
                        squares[at, group, :own] = _relative(scores.squares[place])
        stacked = [np.vstack(each) for each in tables]

        def score(candidate: int) -> str:
            terms = [query.constant(bias[:, candidate])]
            for at, (column, _) in enumerate(self.amounts):
                terms.append(query.times(slopes[at, :, candidate], column))
                terms.append(query.times(squares[at, :, candidate], f"{column} * {column}"))
            for (column, _), table in zip(self.levels, stacked, strict=True):
                terms.append(query.pick(column, table[:, candidate]))
            return query.add("scores", "score", str(candidate), total(terms, "\n    "))

        columns = list(map(score, range(count)))
        best = query.add("best", "", "best", query.dialect.greatest(list(dict.fromkeys(columns))))
        *winners, last = (query.constant(each) for each in clusters.T)
        tests = (f"{each} = {best}" for each in columns)
        return f"CAST({case(list(zip(tests, winners, strict=False)), last)} AS INTEGER)"

    def _nearest(self, by_group: dict[int, Points]) -> str:
        query = self.query
        has_reach = any(each.reach is not None for each in by_group.values())
        query.constants.append(self._point_table(by_group, has_reach))
        gaps = (f"({column} - point.{column}_at)" for column, _ in self.amounts)
        squared = total((f"{gap} * {gap}" for gap in gaps), "\n    ")
        mismatch = total(self._mismatch(term, by_group) for term in self.levels)
        fields = f"point.*, {squared} AS squared, {mismatch} AS mismatch"
        group = f" WHERE point.in_group = {query.group}" if query.group else ""
        inner = f"SELECT {fields}\nFROM {_POINTS} AS point{group}"
        distance = "squared"
        if self.levels and not has_reach:
            far = f"1 - exp(-{at_most('sqrt(squared)', _SATURATED)})"
            # Without categories a group goes by the square alone, which never saturates.
            is_mixed = query.constant_of({at: len(p.weights) > 0 for at, p in by_group.items()})
            distance = f"mismatch + {far}"
            if is_mixed != "1":
                distance = case([(f"{is_mixed} = 1", distance)], "squared")
        within = " WHERE squared <= reach AND mismatch = 0" if has_reach else ""
        return query.dialect.first("label", f"({inner}) AS near{within}", f"{distance}, in_order")

    def _mismatch(self, term: Term, by_group: dict[int, Points]) -> str:
        weights = np.zeros(len(self.forms))
        for group in by_group.keys() & term.places.keys():
            weights[group] = by_group[group].weights[term.places[group]]
        weight = self.query.dialect.double(self.query.constant(weights))
        return f"CASE WHEN {term.column} = point.{term.column}_at THEN 0 ELSE {weight} END"

    def _point_table(self, by_group: dict[int, Points], has_reach: bool) -> Constants:
        parts, offsets = [], [UNSEEN_CELL] * len(self.levels)
        for group, form in enumerate(self.forms):
            points, cells = by_group.get(group), []
            for at, (_, places) in enumerate(self.levels):
                place = places.get(group)
                is_used = points and place is not None
                cells.append(points.cells[:, place] + offsets[at] if points and is_used else 0)
                offsets[at] += 0 if place is None else int(form.levels[place].cell_of_code.max())
            if points:
                head = group + 1, np.arange(len(points.labels)), self.clusters[group][points.labels]
                own = [
                    points.amounts[:, places[group]] if group in places else 0
                    for _, places in self.amounts
                ]
                reach = [] if points.reach is None else [points.reach]
                parts.append(np.column_stack(np.broadcast_arrays(*head, *cells, *own, *reach)))
        whole = ["in_group", "in_order", "label", *(f"{each.column}_at" for each in self.levels)]
        names = [*whole, *(f"{each.column}_at" for each in self.amounts), *["reach"] * has_reach]
        dialect = self.query.dialect
        rows = [
            [
                *(str(int(each)) for each in row[: len(whole)]),
                *map(dialect.number, row[len(whole) :]),
            ]
            for row in np.vstack(parts).tolist()
        ]
        rows[0][len(whole) :] = map(dialect.double, rows[0][len(whole) :])  # types the columns
        return Constants(_POINTS, names, rows)


def _relative(by_candidate: Array) -> Array:
    """Less the first candidate's, whose score is then 0 and costs nothing."""
    return np.asarray(by_candidate - by_candidate[..., :1])
