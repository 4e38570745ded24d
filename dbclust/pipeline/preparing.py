"""From a source to the encoded rows that a method fits: roles, sample, encoding and guards."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import DbclustError, listed
from ..core.options import GROUP_BY, MISSING, ROBUST, SAMPLE, SCALE, SEED, WEIGHTS, K
from ..core.rows import Array, Rows, collapse
from ..core.settings import Settings
from ..core.work import Work
from ..features.association import unrelated_categories
from ..features.encoding import Encoding, learn_encoding
from ..features.sample import Sample, draw_sample
from ..features.survey import Survey
from ..methods.method import Method
from ..source.relation import Source
from .outputs import survey_columns


@dataclass(frozen=True)
class Prepared:
    """What does not depend on k, so that several fits can share it."""

    encoding: Encoding
    rows: Rows
    notes: list[str]
    row_count: int  # of the rows that take part, sampled or not
    copies: Array  # per fitted row, the table's rows that it stands for, whatever their weights
    count_per_row: float = 1.0  # how much of `rows.counts` is one row's worth of evidence
    gaps: Array | None = None  # per feature, the share of rows without a value
    marks_gaps: bool = False  # whether no real value equals a gap's mark
    sample: Sample | None = None  # the values that `rows` came from; a stored model has none

    def require_rows_for(self, k: int | None) -> None:
        count = len(self.rows)
        if k and k > count:
            is_sample = self.rows.is_sample
            where = "in the sample; raise `sample`, or use" if is_sample else "to cluster. Use"
            raise DbclustError(
                f"k is {k}, but there are only {count:,} distinct rows {where} a k of at most "
                f"{count}."
            )


def survey_for_fit(source: Source, settings: Settings) -> Survey:
    with source.session.work.stage("columns"):
        found = survey_columns(source, settings)
        found.require_columns()
    return found


def prepare(method: Method, source: Source, settings: Settings) -> tuple[Prepared, Source]:
    """Also returns the source, narrowed to the rows that take part."""
    found = survey_for_fit(source, settings)
    return prepare_survey(method, found, settings), found.source


def prepare_survey(method: Method, found: Survey, settings: Settings) -> Prepared:
    work = found.source.session.work
    with work.stage("sample"):
        sample = draw_sample(found, settings[SAMPLE], settings[SEED])
    return prepare_sample(method, found, sample, found.source.row_count, settings, work)


def prepare_sample(
    method: Method, found: Survey, sample: Sample, row_count: int, settings: Settings, work: Work
) -> Prepared:
    with work.stage("encode"):
        robust = ROBUST in settings and settings[ROBUST]
        prepared = _encoded(found, sample, row_count, settings, robust)
        if robust and not method.screens_columns:
            prepared = _without_unrelated(prepared, found.source, settings, work)
        if robust and (settings[K] or 1) > len(prepared.rows):  # the guards may have merged rows
            return _encoded(found, sample, row_count, settings, False)
    return prepared


def _encoded(
    found: Survey, sample: Sample, row_count: int, settings: Settings, robust: bool
) -> Prepared:
    skips_missing = settings[MISSING] == "skip"
    encoding, numbers, codes = learn_encoding(found, sample, settings[SCALE], robust, skips_missing)
    rows = collapse(numbers, codes, sample.counts, encoding.space)
    copies, count_per_row = rows.counts, 1.0
    if found.weights:
        copies = collapse(numbers, codes, sample.copies, encoding.space).counts
        # Unequal weights are worth fewer rows (Kish's effective sample size).
        shares = sample.counts / sample.counts.sum()
        count_per_row = float(shares @ (sample.counts / sample.copies))
    # A group's roles were measured on its sample, and a table's on all its rows.
    measured = round(sample.copies.sum()) if settings[GROUP_BY] else found.counted.row_count
    present = {role.name: role.present or 0 for role in found.used}
    clipped = sorted(encoding.clipped)
    return Prepared(
        encoding=encoding,
        rows=replace(rows, is_sample=sample.is_partial),
        notes=found.notes + [f"clipped far outliers in {listed(clipped)}"] * bool(clipped),
        row_count=row_count,
        copies=copies,
        count_per_row=rows.counts.min() if sample.is_partial else count_per_row,
        gaps=np.array([1 - present[each.name] / measured for each in encoding.features]),
        marks_gaps=robust,
        sample=sample,
    )


def _without_unrelated(
    prepared: Prepared, source: Source, settings: Settings, work: Work
) -> Prepared:
    encoding, rows = prepared.encoding, prepared.rows
    weighted = {source.column(name, "`weights`").name for name in settings[WEIGHTS] or ()}
    names = np.array([each.reading.name for each in encoding.categories], object)
    unrelated = unrelated_categories(rows, np.random.default_rng(settings[SEED]), work)
    unrelated &= np.array([name not in weighted for name in names], bool)
    if not unrelated.any():
        return prepared
    encoding = encoding.keeping_categories(np.flatnonzero(~unrelated))
    codes = np.ascontiguousarray(rows.codes[:, ~unrelated])
    kept = collapse(rows.numbers, codes, rows.counts, encoding.space)
    assert prepared.gaps is not None
    gaps = np.delete(prepared.gaps, np.flatnonzero(unrelated) - len(unrelated))  # they come last
    note = f"left out {listed(sorted(names[unrelated]))}: unrelated to every other column"
    return replace(
        prepared,
        encoding=encoding,
        rows=replace(kept, is_sample=rows.is_sample),
        copies=collapse(rows.numbers, codes, prepared.copies, encoding.space).counts,
        gaps=gaps,
        notes=[*prepared.notes, note],
    )
