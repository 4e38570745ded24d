"""The rows that a fit sees: all the distinct ones with their counts, or a sample of them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.limits import EXACT_ROWS, MAX_FITTED_ROWS, SAMPLE_ROWS
from ..core.rows import Array
from .keys import keys_of
from .row_hashes import hashed_rows
from .survey import Survey

_STEPS = 1024  # a whole number of 1/1024ths of the least count adds up exactly, in any order


class Sample(NamedTuple):
    """Distinct rows, in an order that their values decide."""

    values: dict[str, list[pa.Array]]  # by role name, as `Role.values_sql` selects them
    keys: dict[str, pa.Array]  # for a category or tags: the values as the keys they compare by
    counts: Array  # the weight that each stands for
    copies: Array  # the rows that each stands for
    is_partial: bool

    def part(self, start: int, stop: int) -> Self:
        return self._replace(
            values={name: [each[start:stop] for each in own] for name, own in self.values.items()},
            keys={name: own[start:stop] for name, own in self.keys.items()},
            counts=self.counts[start:stop],
            copies=self.copies[start:stop],
        )


def sample_sizes(most: int | None) -> tuple[int, int]:
    """Up to how many distinct rows all are fitted, and how many are drawn from more."""
    return (EXACT_ROWS, SAMPLE_ROWS) if most is None else (most or MAX_FITTED_ROWS,) * 2


def draw_sample(survey: Survey, most: int | None, seed: int) -> Sample:
    exact_limit, size = sample_sizes(most)
    if survey.counted.row_count <= min(exact_limit, EXACT_ROWS):
        return _every_row(survey)
    top = hashed_rows(survey, survey.counted.rows, seed, by_keys=True).highest(size, exact_limit)
    is_partial = len(top) > exact_limit
    if is_partial and most == 0:
        raise too_many_rows(survey)
    threshold = top["priority"][size].as_py() if is_partial else 0.0
    top = (top.slice(0, size) if is_partial else top).sort_by("row_hash")
    ticks, copies = top["ticks"].to_numpy(), top["copies"].to_numpy()
    if is_partial:
        ticks, copies = expanded(ticks, copies, top["claim"].to_numpy(), threshold)
    return as_sample(survey, fetch_rows(survey, top["row_key"]), ticks, copies, is_partial)


def too_many_rows(survey: Survey) -> DbclustError:
    return DbclustError(
        f"{survey.source.name} has over {MAX_FITTED_ROWS:,} distinct rows, the limit of an exact "
        "fit. Leave `sample` out, or set it to a number of rows."
    )


def expanded(ticks: Array, copies: Array, claims: Array, threshold: float) -> tuple[Array, Array]:
    """Each drawn row's weight and copies over its chance of being drawn."""
    step = ticks.min() / _STEPS
    raised = np.round(ticks / claims * threshold / step) * step
    weights = np.where(claims < threshold, raised, ticks)
    return weights, copies * (weights / ticks)


def _selected(survey: Survey) -> str:
    values = (value for role in survey.used for value in role.values_sql(survey.source))
    return ", ".join(f"{value} AS value{at}" for at, value in enumerate(values))


def _every_row(survey: Survey) -> Sample:
    """So few rows are quicker to read whole, and to merge here."""
    hashed = hashed_rows(survey, survey.counted.rows, 0, by_keys=False)
    selected = (
        f"{hashed.row_hash} AS row_hash, {hashed.ticks}::BIGINT AS ticks, {_selected(survey)}"
    )
    sql = hashed.session.by_parts(f"SELECT {selected} FROM {hashed.rows}", "SELECT *")
    hashes, ticks, *values = hashed.session.columns(sql)
    order = np.argsort(hashes.to_numpy())
    _, starts, copies = np.unique(hashes.to_numpy()[order], return_index=True, return_counts=True)
    summed, firsts = np.add.reduceat(ticks.to_numpy()[order], starts), pa.array(order[starts])
    return as_sample(survey, [each.take(firsts) for each in values], summed, copies, False)


def fetch_rows(survey: Survey, row_keys: pa.ChunkedArray) -> list[pa.Array]:
    """The used values of these rows, in this order."""
    session = survey.source.session
    wanted = pa.table({"row_key": row_keys, "place": np.arange(len(row_keys))})
    with session.registered(wanted) as chosen:
        rows = f"{survey.source.relation} JOIN {chosen} USING (row_key)"
        sql = session.by_parts(f"SELECT place, {_selected(survey)} FROM {rows}", "SELECT *")
        places, *values = session.columns(sql)
    order = pa.array(np.argsort(places.to_numpy()))
    return [each.take(order) for each in values]


def as_sample(
    survey: Survey, selected: Sequence[pa.Array], ticks: Array, copies: Array, is_partial: bool
) -> Sample:
    arrays = iter(selected)
    values = {role.name: [next(arrays) for _ in role.readings] for role in survey.used}
    texts = [role for role in survey.used if role.kind in ("category", "tags")]
    keys = keys_of(survey.source.session, texts, [values[role.name][0] for role in texts])
    counts = ticks * (survey.weights.tick if survey.weights else 1.0)
    return Sample(values, keys, counts, copies.astype(np.float64), is_partial)
