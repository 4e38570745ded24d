"""One run of a method, start to end, and the functions that every method gets."""

from dataclasses import replace
from functools import partial

from ..core.errors import DbclustError
from ..core.options import LABEL_COLUMN, MODEL, OVERWRITE, REPLACE_MODEL, SOURCE
from ..core.output import Output
from ..core.settings import Settings
from ..methods.method import Method
from ..models.model import SUMMARY_COLUMNS
from ..source.relation import Source
from .calls import LABEL, Call, Effect, Function
from .earlier import aligned_model
from .existing import ExistingLabels
from .grouping import Fitter
from .label_file import LabelFile
from .labelling import Labelling, Tally, label_rows
from .preparing import survey_for_fit
from .provenance import Provenance
from .results import Clustering as Clustering
from .results import method_table
from .running import fit_and_label
from .streaming import Gathered
from .writing import check_label_column, write_labels


def cluster(method: Method, call: Call, *, write: bool, gather: bool) -> Clustering:
    settings, existing = call.settings, None
    if write:
        check_label_column(call.source, settings[LABEL_COLUMN], settings[OVERWRITE], settings)
        existing = ExistingLabels.checked(call.source, settings)
    database = call.source.entry.database if write and call.source.entry else None
    if name := settings[MODEL]:
        call.models.require_free(name, database, settings[REPLACE_MODEL])

    def label(
        source: Source, labelling: Labelling
    ) -> tuple[Tally, tuple[LabelFile | None, Gathered | None]]:
        file, gathered = None, Gathered() if gather else None
        if existing:
            clears = bool(existing.cleared(source))
            file = LabelFile(call.session.cleanups, labelling.labeller.k, every_row=clears)
        return label_rows(source, labelling, file, gathered), (file, gathered)

    fits, model, source, (file, gathered) = fit_and_label(method, call, label, write)
    notes = existing.notes(source) if existing else []
    if file:
        comment = Provenance.of(model, bool(name)).comment
        write_labels(source, settings[LABEL_COLUMN], file, model.all_ids, comment)
    if name:
        call.models.save(model, database)
    return Clustering(fits, replace(model, shared_notes=notes + model.shared_notes), gathered)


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
    fitter = Fitter(method, call.settings, aligned_model(call))
    return Output.of(method_table(fitter.fit_all(survey_for_fit(call.source, call.settings)), name))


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
        by_group=True,
    )
    labelling = replace(
        writing,
        name=f"{method.name}_labels",
        summary=f"The source's rows with their `{method.name}` labels. Writes nothing.",
        effect=Effect.ROWS,
        by_group=False,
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
            by_group=True,
        )
        for name, table in method.tables.items()
    ]
    return [writing, labelling, *tables]
