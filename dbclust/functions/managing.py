"""Listing, dropping, naming, exporting and importing stored models."""

from dataclasses import replace
from typing import Any

from ..core.errors import DbclustError, listed
from ..core.options import GROUP_BY, MODEL, OVERWRITE, REPLACE_MODEL, WITH_ROWS
from ..core.output import Output
from ..core.settings import TEXT, TITLES, Kind, Option
from ..features.groups import GroupKey
from ..models.files import read_model, write_model
from ..models.model import SUMMARY_COLUMNS, Model
from ..models.segmentation import Segmentation
from ..pipeline.calls import Call, Effect, Function


def _group_key(option: Option[Any], given: Any) -> GroupKey:
    def text(value: object) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    values = given if isinstance(given, list | tuple) else [given]
    return tuple(None if value is None else text(value) for value in values)


NAMES = Option("names", TITLES, None, "A map of cluster to name.")
IN_GROUP = Option(
    "in_group",
    Kind(_group_key, "a list of the group's values, such as ['north']", "Sequence[object]"),
    None,
    "The values of the one group whose clusters are named; by default every group's are.",
)
PATH = Option("path", TEXT, None, "The model file.")
_MOVED_COLUMNS = {"model": "VARCHAR", "path": "VARCHAR"}


def _drop(call: Call) -> Output:
    call.models.drop(call.settings.required(MODEL))
    return Output.of({"model": [call.settings.required(MODEL)]})


def _name(call: Call) -> Output:
    model, names = call.models.load(call.settings.required(MODEL)), call.settings.required(NAMES)
    chosen = _chosen_groups(model, call.settings[IN_GROUP])
    ids = {number for each in chosen.values() for number in each.ids.tolist()}
    if unknown := names.keys() - ids:
        raise DbclustError(
            f"Model {model.name!r} has no cluster {listed(sorted(unknown))}. Its clusters are "
            f"{listed(sorted(ids))}."
        )
    named = {
        key: replace(each, names=list(map(names.get, each.ids.tolist(), each.names)))
        for key, each in chosen.items()
    }
    model = replace(model, segmentations=model.segmentations | named)
    call.models.save(model, call.models.database_of(model.name))
    return Output.of(model.summary())


def _chosen_groups(model: Model, key: GroupKey | None) -> dict[GroupKey, Segmentation]:
    if key is None:
        return model.segmentations
    if not model.is_grouped:
        raise DbclustError(f"Model {model.name!r} has no groups. Leave in_group out.")
    if key not in model.segmentations:
        raise DbclustError(
            f"Model {model.name!r} has no group {list(key)}. in_group lists a value for each of "
            f"{model.settings[GROUP_BY]}; the groups are {listed(map(list, model.segmentations))}."
        )
    return {key: model.segmentations[key]}


def _export(call: Call) -> Output:
    settings = call.settings
    name, path = settings.required(MODEL), settings.required(PATH)
    model = call.models.load(name)
    write_model(call.session.con, model, path, settings[OVERWRITE], settings[WITH_ROWS])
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
    (IN_GROUP,),
    SUMMARY_COLUMNS,
    _name,
    by_group=True,
)
CLUSTER_EXPORT = Function(
    "cluster_export",
    "Write a stored model to a file, by default without any rows of the table.",
    Effect.REPORT,
    (MODEL, PATH),
    (replace(OVERWRITE, help="Replace the file if it exists."), WITH_ROWS),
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
