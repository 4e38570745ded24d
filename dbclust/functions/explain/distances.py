"""`cluster_distances`: blocks of mixed distances, and nearest neighbours."""

import numpy as np

from ... import udfs
from ...core.errors import DbclustError
from ...core.limits import MAX_DISTANCES
from ...core.options import LABEL_COLUMN, SOURCE
from ...core.output import Output
from ...core.rows import Array, Rows
from ...core.settings import INTEGER, INTEGERS, Option
from ...core.work import Work, ranges
from ...features.encoding import Encoding
from ...pipeline.calls import Call, Effect, Function
from ...pipeline.outputs import survey_columns
from ...pipeline.streaming import Gathered, stream
from ...source.relation import Source
from .origin import LABELLED_OPTIONS, origin_of
from .reading import encoding_of

NEAREST = Option("nearest", INTEGER, None, "Only this many nearest other rows for each.", minimum=1)
FROM_ROWS = Option(
    "from_rows", INTEGERS, None, "The rows to measure from; by default all.", minimum=0
)
TO_ROWS = Option("to_rows", INTEGERS, None, "The rows to measure to; by default all.", minimum=0)

_SEARCHES_PER_TASK = 256


def _distances(call: Call) -> Output:
    settings, total = call.settings, call.source.row_count
    sides = (len(settings[side] or ()) or total for side in (FROM_ROWS, TO_ROWS))
    pairs = next(sides) * min(next(sides), settings[NEAREST] or total)
    if pairs > MAX_DISTANCES:
        raise DbclustError(
            f"That is {pairs:,} distances and the limit is {MAX_DISTANCES:,}. Choose rows with "
            "from_rows and to_rows, or ask for the `nearest` few."
        )
    rows, places = _all_rows(call)
    numbers = np.flatnonzero(places >= 0)
    first, second = (_chosen(places, settings[side], side.name) for side in (FROM_ROWS, TO_ROWS))
    if nearest := settings[NEAREST]:
        first, second = _nearest(rows, first, second, nearest, call.session.work)
    else:
        first, second = np.repeat(first, len(second)), np.tile(second, len(first))

    def take(pairs: Array) -> dict[str, Array]:
        distances = udfs.distance.pair_distances(rows.exact, first[pairs], second[pairs])
        return {
            "from_row": numbers[first[pairs]],
            "to_row": numbers[second[pairs]],
            "distance": distances,
        }

    return Output(len(first), take)


def _encoding(call: Call) -> tuple[Encoding, Source]:
    """The fit's, if one wrote the label column and had no groups; and the rows that it covers."""
    origin, source = origin_of(call), call.source
    if origin.model and not origin.model.is_grouped and not origin.is_changed:
        return origin.model.encoding.adapt(source)
    fitted = source
    if origin.fit and (column := source.find(origin.settings[LABEL_COLUMN])) and column.is_ours:
        labelled = source.where([f"{column.sql} IS NOT NULL"])
        fitted = labelled if labelled.row_count else source
    found = survey_columns(fitted, origin.settings)
    found.require_columns()
    encoding = encoding_of(found, origin.settings)
    return (encoding, found.source) if fitted is source else encoding.adapt(source)


def _all_rows(call: Call) -> tuple[Rows, Array]:
    encoding, source = _encoding(call)
    source.require_rows()
    gathered = Gathered()
    for keys, chosen, (numbers, codes) in stream(
        source, encoding.values_sql(source), encoding.encode, values_per_row=encoding.values_per_row
    ):
        gathered.add(keys, chosen, {"numbers": numbers, "codes": codes})
    places, found = gathered.finish()
    return Rows(found["numbers"], found["codes"], np.ones(source.row_count), encoding.space), places


def _chosen(places: Array, numbers: list[int] | None, option: str) -> Array:
    if not numbers:
        return np.asarray(places[places >= 0])
    if max(numbers) >= len(places) or (places[numbers] < 0).any():
        raise DbclustError(
            f"{option} names a row that takes no part. Rows count from 0 to {len(places) - 1:,}."
        )
    return places[numbers]


def _nearest(
    rows: Rows, first: Array, second: Array, count: int, work: Work
) -> tuple[Array, Array]:
    second = np.unique(second)
    index = rows.take(second).index()
    searchable = udfs.nearest.searchable(index, second)

    def search(span: tuple[int, int]) -> Array:
        some = rows.take(first[slice(*span)])
        points = udfs.strips.to_points(some.numbers, some.codes, index.origin)
        return udfs.nearest.nearest_ranks(searchable, points, None, min(count + 1, len(second)))[0]

    with work.stage("neighbours"):
        found = np.concatenate(list(work.map(search, ranges(len(first), _SEARCHES_PER_TASK))))
    is_other = found != first[:, None]
    at, place = np.nonzero(is_other & (np.cumsum(is_other, axis=1) <= count))
    return first[at], found[at, place]


CLUSTER_DISTANCES = Function(
    "cluster_distances",
    "The mixed distance between rows, numbered from 0: a block of pairs, or nearest neighbours.",
    Effect.REPORT,
    (SOURCE,),
    (
        NEAREST,
        FROM_ROWS,
        TO_ROWS,
        *LABELLED_OPTIONS,
    ),
    {"from_row": "BIGINT", "to_row": "BIGINT", "distance": "DOUBLE"},
    _distances,
)
