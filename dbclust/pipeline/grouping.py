"""A fit for each group, or the one fit of a table without groups."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.errors import DbclustError
from ..core.options import GROUP_BY, SAMPLE, SEED, K
from ..core.session import Session
from ..core.settings import Settings
from ..core.work import Work
from ..features.group_samples import draw_group_samples
from ..features.groups import GroupKey, count_groups, group_keys_sql, group_text
from ..features.sample import Sample
from ..features.survey import Survey
from ..methods.dpcm.options import RHO_MIN
from ..methods.method import Method
from ..models.model import Model
from .earlier import segmentation_for
from .fitting import Fitted, fit_prepared, sampling_notes, with_k
from .inline_work import InlineWork
from .preparing import Prepared, prepare_sample, prepare_survey
from .sizing import LeastSize, fit_large_enough

_LARGE_GROUP = 10_000  # distinct rows from which one fit keeps all threads busy by itself


class _Group(NamedTuple):
    key: GroupKey
    found: Survey
    sample: Sample
    row_count: int


@dataclass(frozen=True)
class Fitter:
    method: Method
    settings: Settings
    aligned: Model | None = None  # the model whose k is kept

    def fit_all(self, found: Survey) -> dict[GroupKey, Fitted]:
        work, least = found.source.session.work, LeastSize.of(self.settings)
        if least:
            least.require_possible(self.settings[K], found.source.row_count)
        if not self.settings[GROUP_BY]:
            prepared = prepare_survey(self.method, found, self.settings)
            prepared.require_rows_for(self.settings[K])
            return {(): self.fit((), prepared, least, work)}
        return self._fit_groups(found)

    def _fit_groups(self, found: Survey) -> dict[GroupKey, Fitted]:
        source, settings = found.source, self.settings
        work, row_counts = source.session.work, count_groups(source, settings[GROUP_BY])
        with work.stage("sample"):
            group_sql = group_keys_sql(source, settings[GROUP_BY])
            drawn = draw_group_samples(found, group_sql, settings[SAMPLE], settings[SEED])
            groups = [
                _Group(key, own, sample, row_counts.get(key, 1)) for key, own, sample in drawn
            ]
        inline = replace(source, session=Session(source.session.con, InlineWork(work)))
        small = [
            group._replace(found=replace(group.found, source=inline))
            for group in groups
            if len(group.sample.counts) < _LARGE_GROUP
        ]
        with work.stage("groups"):
            fits = dict(work.map(self._fit_group, small))
        fits.update([self._fit_group(group) for group in groups if group.key not in fits])
        if all(fit.failure for fit in fits.values()):  # the options are at fault, not the rows
            raise DbclustError(fits[groups[0].key].failure)
        # The two queries can differ in their groups under a filter that calls random().
        return {key: fits[key] for key in row_counts if key in fits} | fits

    def _fit_group(self, group: _Group) -> tuple[GroupKey, Fitted]:
        key, found, sample, row_count = group
        work, least = found.source.session.work, LeastSize.of(self.settings)
        prepared = prepare_sample(self.method, found, sample, row_count, self.settings, work)
        try:
            return key, self.fit(key, prepared, least, work)
        except DbclustError as error:
            try:
                whole = fit_prepared(self.method, prepared, with_k(self.settings, 1), work)
            except DbclustError:
                raise DbclustError(f"In the group {group_text(key)!r}: {error}") from None
            noted = whole.noting(f"left this group as one cluster ({error})")
            return key, replace(noted, failure=str(error))

    def fit(self, key: GroupKey, prepared: Prepared, least: LeastSize | None, work: Work) -> Fitted:
        settings, notes = self._with_possible_k(key, prepared, least)
        if least:
            fitted, rows = fit_large_enough(self.method, prepared, settings, least, work)
        else:
            fitted, rows = fit_prepared(self.method, prepared, settings, work), prepared.rows
        return fitted.noting(*notes, *sampling_notes(fitted, rows, work))

    def _with_possible_k(
        self, key: GroupKey, prepared: Prepared, least: LeastSize | None
    ) -> tuple[Settings, list[str]]:
        k, notes = self.settings[K], []
        old = segmentation_for(self.aligned, key)
        if self.aligned and old and k is None and self.settings[RHO_MIN] is None:
            k = old.k
            notes.append(f"kept k = {k} from the model {self.aligned.name!r}")
        most = len(prepared.rows)
        if least and (key or not self.settings[K]):
            most = min(most, least.most_clusters(prepared.row_count))
        if least and least.share(prepared.row_count) > 1 and not least.raised_to:
            notes.append("this group has fewer rows than min_size")
        if k and k > most:
            notes.append(f"too few rows for k = {k}, so k is {most}")
        if most == 1 or k:
            return with_k(self.settings, min(k or 1, most)), notes
        return self.settings, notes
