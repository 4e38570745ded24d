"""One run of a method, start to end, and the functions that every method gets."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..core.errors import DbclustError
from ..core.options import LABEL_COLUMN, MODEL, OVERWRITE, REPLACE_MODEL, SOURCE
from ..core.output import Output
from ..core.rows import Array
from ..core.settings import Settings
from ..core.work import Work
from ..features.groups import GroupKey
from ..methods.method import Arrays, Method
from ..models.model import SUMMARY_COLUMNS, Model
from .calls import LABEL, Call, Effect, Function
from .fitting import Fitted, fit_source
from .labelling import LabelFile, label_rows
from .making import make_model
from .numbering import number_clusters, predecessors
from .provenance import Provenance
from .streaming import Gathered
from .writing import check_label_column, write_labels


@dataclass(frozen=True)
class Clustering:
    fits: dict[GroupKey, Fitted]
    model: Model
    gathered: tuple[Array, Arrays] | None  # see `Gathered.finish`

    @property
    def fitted(self) -> Fitted:
        """Of a run without groups."""
        assert self.model.only
        return self.fits[()]

    @cached_property
    def labels(self) -> Array:
        assert self.gathered
        places, values = self.gathered
        return np.where(places < 0, np.int32(-1), self.model.ids[values["labels"]][places])

    def row_output(self, work: Work) -> Output:
        assert self.gathered
        places, values = self.gathered
        model, ids = self.model, self.model.ids
        extras = {
            name: column if column.ndim == 1 else column[:, np.argsort(ids)]
            for name, column in values.items()
            if name != "labels"
        }
        present = model.method.present(model.arrays, model.encoding.space, extras, work)
        return Output.per_row(places, lambda at: {LABEL: ids[values["labels"][at]], **present(at)})


def cluster(method: Method, call: Call, *, write: bool, gather: bool) -> Clustering:
    settings = call.settings
    if write:
        check_label_column(call.source, settings[LABEL_COLUMN], settings[OVERWRITE])
    database = call.source.entry.database if write and call.source.entry else None
    if name := settings[MODEL]:
        call.models.require_free(name, database, settings[REPLACE_MODEL])
    fitted, source = fit_source(method, call.source, settings)
    earlier = predecessors(call, source, fitted.fit.k, write)
    file = LabelFile(call.session.cleanups) if write else None
    gathered = Gathered() if gather else None
    tally = label_rows(
        source,
        fitted.encoding,
        fitted.assign,
        fitted.fit.k,
        [labels for _, labels in earlier],
        file,
        gathered,
    )
    ids, names = number_clusters(tally, [predecessor for predecessor, _ in earlier])
    model = make_model(fitted, source.name, tally.sizes, ids, names)
    model = replace(model, name=name or model.name)
    if file:
        comment = Provenance.of(model, bool(name)).comment
        write_labels(source, settings[LABEL_COLUMN], file, model.ids, comment)
    if name:
        call.models.save(model, database)
    return Clustering({(): fitted}, model, gathered.finish() if gathered else None)


def _check(method: Method, settings: Settings) -> None:
    method.check(settings)
    if settings[REPLACE_MODEL] and not settings[MODEL]:
        raise DbclustError("replace_model needs `model`, the name to store the model under.")


def _check_writes_nothing(method: Method, settings: Settings) -> None:
    method.check(settings)
    if settings[MODEL] or settings[REPLACE_MODEL]:
        raise DbclustError(
            f"This form writes nothing, so it cannot store a model. Use CALL {method.name}(...), "
            f"or dbclust.{method.name}(con, ...) on a table or frame."
        )


def _fit_table(method: Method, name: str, call: Call) -> Output:
    fitted, _ = fit_source(method, call.source, call.settings)
    names = [reading.name for reading in fitted.encoding.readings]
    return Output.of(fitted.fit.tables[name](names).to_pydict())


def method_functions(method: Method) -> list[Function]:
    """The form that writes, then `_labels`, then one for each of the method's own tables."""
    writing = Function(
        method.name,
        method.summary,
        Effect.WRITE,
        (SOURCE,),
        method.options,
        SUMMARY_COLUMNS,
        lambda call: Output.of(cluster(method, call, write=True, gather=False).model.summary()),
        partial(_check, method),
        instead=f"FROM {method.name}_labels(...)",
    )
    labelling = replace(
        writing,
        name=f"{method.name}_labels",
        summary=f"The source's rows with their `{method.name}` labels. Writes nothing.",
        effect=Effect.ROWS,
        columns={LABEL: "INTEGER", **method.row_columns},
        run=lambda call: cluster(method, call, write=False, gather=True).row_output(
            call.session.work
        ),
        check=partial(_check_writes_nothing, method),
    )
    tables = [
        Function(
            f"{method.name}_{name}",
            table.summary,
            Effect.REPORT,
            (SOURCE,),
            tuple(each for each in method.options if each not in (MODEL, REPLACE_MODEL, OVERWRITE)),
            table.columns,
            partial(_fit_table, method, name),
            method.check,
        )
        for name, table in method.tables.items()
    ]
    return [writing, labelling, *tables]
