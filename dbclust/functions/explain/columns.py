"""`cluster_columns`: what would be used, and how."""

from ...core.options import COLUMN_OPTIONS, MODEL, SOURCE
from ...core.output import Output
from ...features.encoding import entropy_weights
from ...features.role import Role
from ...pipeline.calls import Call, Effect, Function
from ...pipeline.outputs import survey_columns
from ...pipeline.provenance import roles_of

_ROLES = {"number": "numeric", "category": "categorical"}


def _columns(call: Call) -> Output:
    settings = call.settings
    if name := settings[MODEL]:
        settings |= roles_of(
            *(each.encoding for each in call.models.load(name).segmentations.values())
        )
    found = survey_columns(call.source, settings)
    entropies = {role.column: role.levels.entropy for role in found.used if role.levels}
    weights = dict(zip(entropies, entropy_weights(list(entropies.values())), strict=True))
    rows = found.counted.row_count
    return Output.of_records(
        [
            {
                "column_name": role.name,
                "role": "skipped" if role.reason else _ROLES.get(role.kind, role.kind),
                "reason": role.reason or role.why_used,
                "missing": None if role.present is None else rows - role.present,
                "levels": _level_count(role, rows),
                "entropy_weight": weights.get(role.column),
                "type": role.column.type,
            }
            for role in found.roles
        ]
    )


def _level_count(role: Role, rows: int) -> int | None:
    """A category's missing values are one more level."""
    return (
        role.levels.levels + (role.levels.present < rows)
        if role.levels
        else len(role.order) or None
    )


CLUSTER_COLUMNS = Function(
    "cluster_columns",
    "A row per column: its role, why, and its entropy weight.",
    Effect.REPORT,
    (SOURCE,),
    (*COLUMN_OPTIONS, MODEL),
    {
        "column_name": "VARCHAR",
        "role": "VARCHAR",
        "reason": "VARCHAR",
        "missing": "BIGINT",
        "levels": "BIGINT",
        "entropy_weight": "DOUBLE",
        "type": "VARCHAR",
    },
    _columns,
)
