"""Listing, dropping, naming, cutting again, exporting and importing stored models."""

from dataclasses import replace

import numpy as np

from ..core.errors import DbclustError, listed
from ..core.options import MODEL, OVERWRITE, REPLACE_MODEL
from ..core.output import Output
from ..core.settings import TEXT, TITLES, Option
from ..models.files import read_model, write_model
from ..models.model import SUMMARY_COLUMNS
from ..pipeline.calls import Call, Effect, Function

NAMES = Option("names", TITLES, None, "A map of cluster to name.")

PATH = Option("path", TEXT, None, "The model file.")
_MOVED_COLUMNS = {"model": "VARCHAR", "path": "VARCHAR"}


def _drop(call: Call) -> Output:
    call.models.drop(call.settings.required(MODEL))
    return Output.of({"model": [call.settings.required(MODEL)]})


def _name(call: Call) -> Output:
    model, names = call.models.load(call.settings.required(MODEL)), call.settings.required(NAMES)
    ids = model.ids.tolist()
    if unknown := names.keys() - ids:
        raise DbclustError(
            f"Model {model.name!r} has no cluster {listed(sorted(unknown))}. Its clusters are "
            f"{listed(np.sort(model.ids).tolist())}."
        )
    titles = [names.get(*old) for old in zip(ids, model.names, strict=True)]
    model = replace(model, segmentations={(): replace(model.only, names=titles)})
    call.models.save(model, call.models.database_of(model.name))
    return Output.of(model.summary())


def _export(call: Call) -> Output:
    name, path = call.settings.required(MODEL), call.settings.required(PATH)
    write_model(call.session.con, call.models.load(name), path, call.settings[OVERWRITE])
    return Output.of({"model": [name], "path": [path]})


def _import(call: Call) -> Output:
    model = read_model(call.session.con, call.settings.required(PATH))
    name = call.settings[MODEL] or model.name
    call.models.require_free(name, None, call.settings[REPLACE_MODEL])
    call.models.save(replace(model, name=name), None)
    return Output.of({"model": [name], "path": [call.settings.required(PATH)]})


CLUSTER_MODELS = Function(
    "cluster_models",
    "A row per stored model.",
    Effect.REPORT,
    (),
    (),
    {
        "model": "VARCHAR",
        "method": "VARCHAR",
        "k": "INTEGER",
        "source": "VARCHAR",
        "created_at": "TIMESTAMP",
        "rows_fitted": "BIGINT",
        "format_version": "INTEGER",
    },
    lambda call: Output.of_records(call.models.listing()),
)
CLUSTER_DROP = Function(
    "cluster_drop",
    "Delete a stored model.",
    Effect.WRITE,
    (MODEL,),
    (),
    {"model": "VARCHAR"},
    _drop,
)
CLUSTER_NAME = Function(
    "cluster_name",
    "Name a model's clusters. A name follows its cluster through refits.",
    Effect.WRITE,
    (MODEL, NAMES),
    (),
    SUMMARY_COLUMNS,
    _name,
)
CLUSTER_EXPORT = Function(
    "cluster_export",
    "Write a stored model to a file.",
    Effect.REPORT,
    (MODEL, PATH),
    (replace(OVERWRITE, help="Replace the file if it exists."),),
    _MOVED_COLUMNS,
    _export,
)
CLUSTER_IMPORT = Function(
    "cluster_import",
    "Store the model that a file holds.",
    Effect.WRITE,
    (PATH,),
    (replace(MODEL, help="The name to store it under; by default the one it had."), REPLACE_MODEL),
    _MOVED_COLUMNS,
    _import,
)
