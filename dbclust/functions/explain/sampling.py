"""The rows that an explanation reads: all of a small table, else some of every cluster."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pyarrow as pa

from ...core.limits import EXACT_ROWS
from ...core.options import COLUMNS, ROW_WEIGHT, SEED
from ...core.settings import Settings
from ...features.identifiers import is_identifier_number
from ...features.readings import INTEGER_TYPES, Reading
from ...features.statistics import measure_ranges
from ...source.relation import Column, Source
from .labels import GROUP_NUMBER, LABEL, WEIGHT, Labels, looked_up, with_columns

# Time goes by values, not rows. On 10,000 rows a share is right to a point, 19 times in 20.
_VALUES, _MIN_ROWS = 600_000, 10_000
_VALUES_PER_LIST = 40  # as much work as a short embedding, or a few tags
_EXACT_UP_TO = 1.5  # times the sample's size: a sample that leaves out less saves nothing
_MIN_ROWS_PER_GROUP = 2_000
_ROWS_PER_CLUSTER = (50, 500)  # the least for each: as many as the sample's size allows
COUNT = "own_count"


def sample_rows(labels: Labels, settings: Settings) -> tuple[Source, Settings, bool]:
    """The rows, with a column COUNT of the weight that each stands for.

    With them come the settings under which they have the whole table's statistics, and whether
    any row was left out.
    """
    whole = labels.counted
    used = [whole.column(name, "`columns`") for name in settings[COLUMNS] or ()] or whole.columns
    width = sum(_VALUES_PER_LIST if each.type_id in ("list", "array") else 1 for each in used)
    rates = _rates(labels, int(np.clip(_VALUES // width, _MIN_ROWS, EXACT_ROWS)))
    if all(rate is None for rate in rates):
        return with_columns(whole, f"{WEIGHT} AS {COUNT}"), settings, False
    groups, ids, *_ = map(pa.array, zip(*labels.sizes, strict=True))
    rated = looked_up(whole, {GROUP_NUMBER: groups, LABEL: ids}, "own_rate", pa.array(rates))
    chance = f"least(own_rate * {WEIGHT}, 1)"  # 1 where the rate is NULL
    sample = with_columns(rated, f"{WEIGHT} / {chance} AS {COUNT}").thinned(chance, settings[SEED])
    count = Column(f"dbclust_{COUNT}", "DOUBLE", "double", COUNT)
    columns = whole.columns if settings[COLUMNS] else _with_counters_marked(whole)
    return replace(sample, columns=(*columns, count)), settings | {ROW_WEIGHT: count.name}, True


def _rates(labels: Labels, wanted: int) -> list[float | None]:
    """Per cluster, a row's chance for each unit of its weight; None to take them all."""
    all_rows = sum(size.rows for size in labels.sizes)
    rates: list[float | None] = []
    for _, members in groupby(labels.sizes, lambda size: size.group):
        sizes = list(members)
        rows, weight = sum(size.rows for size in sizes), sum(size.weight for size in sizes)
        share = max(wanted * rows // all_rows, _MIN_ROWS_PER_GROUP)
        least = float(np.clip(share // len(sizes), *_ROWS_PER_CLUSTER))
        for size in sizes:
            drawn = max(share * size.weight / weight, least)
            is_whole = rows <= _EXACT_UP_TO * share or size.rows <= drawn
            rates.append(None if is_whole else drawn / size.weight)
    return rates


def _with_counters_marked(whole: Source) -> tuple[Column, ...]:
    """A row counter no longer looks like one in a sample, so it is marked as a key."""
    pairs = [
        (Reading(each.name, "number"), each)
        for each in whole.columns
        if each.type_id in INTEGER_TYPES
    ]
    counters = {
        column
        for (reading, column), found in zip(pairs, measure_ranges(whole, pairs), strict=True)
        if is_identifier_number(whole, column, reading, found)
    }
    return tuple(replace(each, is_key=True) if each in counters else each for each in whole.columns)
