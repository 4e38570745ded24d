"""Reading a labelled table once, for all that explains it."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pyarrow as pa

from ...core.options import MISSING, ROBUST, SCALE
from ...core.rows import Array, Rows, value_order
from ...core.settings import Settings
from ...features.encoding import Encoding, adapt_encodings, learn_encoding
from ...features.group_samples import draw_group_samples
from ...features.meaning import for_model
from ...features.sample import draw_sample
from ...features.statistics import measure_ranges
from ...features.survey import Survey
from ...methods import METHODS
from ...methods.method import Method
from ...models.model import Model
from ...pipeline.calls import Call
from ...pipeline.outputs import survey_columns
from ...pipeline.preparing import prepare_sample
from ...source.relation import Source
from .attributes import attributes_of
from .labelled import LabelledRows, names_in
from .labels import GROUP_NUMBER, LABEL, WEIGHT, Labels, Size, read_labels
from .origin import Origin, origin_of
from .sampling import COUNT, sample_rows


@dataclass(frozen=True)
class LabelledTable:
    origin: Origin
    labels: Labels
    encoding: Encoding  # of all groups together: what their attributes come from
    groups: list[LabelledRows]  # by group number

    @property
    def settings(self) -> Settings:
        return self.origin.settings

    @property
    def method(self) -> Method | None:
        return self.origin.method

    @property
    def model(self) -> Model | None:
        return self.origin.model


def read_labelled(call: Call, with_distance: bool = True) -> LabelledTable:
    """Without `with_distance`, the distances between rows may differ from the fit's."""
    origin, source = origin_of(call), call.source
    if origin.model:
        encodings = (each.encoding for each in origin.model.segmentations.values())
        source = for_model(source, {reading for each in encodings for reading in each.readings})
    if call.settings[MISSING] == "skip":  # the rows that a fit skipped have no label anyway
        source = survey_columns(source, origin.settings).source
    labels = read_labels(source, origin.settings)
    with call.session.work.stage("sample"):
        sample, settings, is_partial = sample_rows(labels, origin.settings | {MISSING: "fill"})
    with call.session.work.stage("columns"):
        found = survey_columns(sample, settings)
        found.require_columns()
        if is_partial and with_distance:
            _widen_ranges(found, labels.counted)
        encoding = encoding_of(found, settings)
    # The survey may have gone back to a file's own spelling of some columns.
    columns = found.source.columns[: len(source.columns)]
    labels = replace(labels, source=replace(labels.source, columns=columns))
    as_fitted = _as_fitted(origin, labels, found, settings) if with_distance else {}
    values = _Values(found.source, [encoding, *as_fitted.values()])
    groups = [
        _group(origin, labels, list(sizes), values, encoding, as_fitted.get(number))
        for number, sizes in groupby(labels.sizes, lambda size: size.group)
    ]
    return LabelledTable(origin, labels, encoding, groups)


def _is_robust(settings: Settings) -> bool:
    return ROBUST in settings and settings[ROBUST]


def encoding_of(found: Survey, settings: Settings) -> Encoding:
    clips, skips_missing = _is_robust(settings), settings[MISSING] == "skip"
    return learn_encoding(found, draw_sample(found, 0, 0), settings[SCALE], clips, skips_missing)[0]


def _widen_ranges(found: Survey, whole: Source) -> None:
    """A fit scales by the extremes of all rows, which a sample misses."""
    roles = [role for role in found.used if role.kind == "number"]
    for role, measured in zip(
        roles, measure_ranges(whole, [each.pair for each in roles]), strict=True
    ):
        role.numbers = measured


def _as_fitted(
    origin: Origin, labels: Labels, found: Survey, settings: Settings
) -> dict[int, Encoding]:
    """By group number, the fit's encoding where it is not that of all the rows together."""
    stored = origin.model.segmentations if origin.model and not origin.is_changed else {}
    if all(key in stored for key in labels.keys):
        encodings = [stored[key].encoding for key in labels.keys]
        return dict(enumerate(adapt_encodings(encodings, found.source)[0]))
    if labels.keys == [()]:
        return {}
    work, method, learnt = found.source.session.work, origin.method or METHODS["kmeans"], {}
    for (number,), own, sample in draw_group_samples(found, [f"{GROUP_NUMBER}::VARCHAR"], 0, 0):
        prepared = prepare_sample(method, own, sample, round(sample.copies.sum()), settings, work)
        learnt[int(str(number))] = prepared.encoding
    return learnt


class _Values:
    """What some encodings need of the sample's rows, fetched in one query and kept by group."""

    def __init__(self, sample: Source, encodings: list[Encoding]) -> None:
        self._sample = sample
        needed = (sql for each in encodings for sql in each.values_sql(sample))
        selected = list(dict.fromkeys([GROUP_NUMBER, LABEL, WEIGHT, COUNT, "row_key", *needed]))
        named = ", ".join(f"{sql} AS value{at}" for at, sql in enumerate(selected))
        found = sample.session.columns(f"SELECT {named} FROM {sample.rows}")
        self._columns = dict(zip(selected, found, strict=True))
        groups = self._columns[GROUP_NUMBER].to_numpy()
        self._order = np.lexsort((self._columns["row_key"].to_numpy(), groups))
        self._groups = groups[self._order]

    def rows_of(self, group: int) -> Array:
        return self._order[slice(*np.searchsorted(self._groups, [group, group + 1]))]

    def column(self, sql: str, rows: Array) -> Array:
        return np.asarray(self._columns[sql].to_numpy()[rows])

    def of(self, encoding: Encoding, rows: Array) -> list[pa.Array]:
        return [self._columns[sql].take(rows) for sql in encoding.values_sql(self._sample)]


def _group(
    origin: Origin,
    labels: Labels,
    sizes: list[Size],
    values: _Values,
    shared: Encoding,
    own: Encoding | None,
) -> LabelledRows:
    key, chosen = labels.keys[sizes[0].group], values.rows_of(sizes[0].group)
    _, ids, row_counts, weights = map(np.array, zip(*sizes, strict=True))
    places = np.searchsorted(ids, values.column(LABEL, chosen))
    counts = values.column(COUNT, chosen)
    is_sample = bool((counts != values.column(WEIGHT, chosen)).any())
    if is_sample:
        counts = counts * (weights / np.bincount(places, counts, len(ids)))[places]
    raw = values.of(shared, chosen)
    numbers, codes = shared.encode(raw)
    if not is_sample:  # in an order of their own, so that no result depends on the table's
        order = value_order(np.c_[numbers, places, counts], codes)[0]
        chosen, places, counts = chosen[order], places[order], counts[order]
        raw, numbers, codes = [each.take(order) for each in raw], numbers[order], codes[order]
    attributes = attributes_of(shared, raw, numbers, codes)
    if own:
        numbers, codes = own.encode(values.of(own, chosen))
    encoding = own or shared
    rows = Rows(numbers, codes, counts, encoding.space, is_sample)
    names = names_in(origin.model.segmentations.get(key) if origin.model else None, ids)
    return LabelledRows(
        encoding, rows, attributes, places, ids, row_counts, names, key, _is_robust(origin.settings)
    )
