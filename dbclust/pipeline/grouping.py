"""A fit for each group, or the one fit of a table without groups."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.errors import DbclustError
from ..core.options import GROUP_BY, SAMPLE, SEED, K
from ..core.session import Session
from ..core.settings import Settings
from ..core.work import Item, Outcome, Work
from ..features.groups import GroupKey, group_text, list_groups, only_group
from ..features.roles import Survey
from ..features.sample import Sample, draw_sample
from ..methods.dpcm.declaration import RHO_MIN
from ..methods.method import Method
from ..models.model import Model
from .earlier import segmentation_for
from .fitting import Fitted, fit_prepared, sampling_notes, with_k
from .outputs import survey_columns
from .preparing import Prepared, prepare_sample, prepare_survey
from .sizing import LeastSize, fit_large_enough

_LARGE_GROUP = 10_000  # distinct rows from which one fit keeps all threads busy by itself


class _InlineWork(Work):
    """For a fit that runs on one of the call's threads: waiting for the others could deadlock."""

    def __init__(self, outer: Work) -> None:
        super().__init__(1)
        self.cancelled = outer.cancelled

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.check()
        yield

    def advance(self, done: float) -> None:
        self.check()

    def map(
        self, function: Callable[[Item], Outcome], items: Iterable[Item], total: int | None = None
    ) -> Iterator[Outcome]:
        for item in items:
            self.check()
            yield function(item)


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
        keys = list_groups(found.source, self.settings[GROUP_BY])
        inline, large = Session(found.source.session.con, _InlineWork(work)), []

        def small(groups: Iterable[_Group]) -> Iterator[_Group]:
            for group in groups:
                if len(group.sample.counts) >= _LARGE_GROUP:
                    large.append(group)
                else:
                    source = replace(group.found.source, session=inline)
                    yield group._replace(found=replace(group.found, source=source))

        with work.stage("groups"):
            fits = dict(work.map(self._fit_group, small(self._groups(found, keys)), len(keys)))
        fits.update(map(self._fit_group, large))
        if all(fit.failure for fit in fits.values()):  # the options are at fault, not the rows
            raise DbclustError(fits[keys[0]].failure)
        return {key: fits[key] for key in keys}

    def _groups(self, found: Survey, keys: list[GroupKey]) -> Iterator[_Group]:
        for key in keys:
            source = only_group(found.source, self.settings[GROUP_BY], key)
            own = survey_columns(source, self.settings | {K: 1})
            sample = draw_sample(own, self.settings[SAMPLE], self.settings[SEED])
            yield _Group(key, own, sample, source.row_count)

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
