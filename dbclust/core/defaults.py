"""The DuckDB settings that our queries assume, and setting the user's aside for one call."""

from collections.abc import Iterable, Mapping
from typing import Any

from .errors import DbclustError
from .executor import Executor
from .query import literal

ORDER = "preserve_insertion_order"
# These decide what SQL means, so the user's views and filters are run with the user's values.
MEANING: dict[str, Any] = {
    "Calendar": "gregorian",
    "default_collation": "",
    "default_null_order": "NULLS_LAST",
    "default_order": "ASCENDING",
    "disable_timestamptz_casts": False,
    "ieee_floating_point_ops": True,
    "integer_division": False,
    "old_implicit_casting": False,
}
DEFAULTS = MEANING | {
    ORDER: True,
    "arrow_large_buffer_size": False,
    "arrow_lossless_conversion": False,
    "arrow_output_list_view": False,
    "produce_arrow_string_view": False,
    "arrow_output_version": "1.0",
}


def settings_sql(names: Iterable[str]) -> list[str]:
    return [f"current_setting('{name}')" for name in names]


def differences(executor: Executor, wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The connection's values of those settings that are not as wanted."""
    if not wanted:
        return {}
    [values] = executor.rows(f"SELECT {', '.join(settings_sql(wanted))}")
    return {name: now for name, now in zip(wanted, values, strict=True) if now != wanted[name]}


def is_locked(executor: Executor, name: str) -> bool:
    """Asked first, since a refused SET would fail the open transaction."""
    now = differences(executor, {"lock_configuration": False, "allowed_configs": None})
    return "lock_configuration" in now and name.lower() not in map(
        str.lower, now["allowed_configs"]
    )


def apply(executor: Executor, values: Mapping[str, Any]) -> None:
    """For this connection alone."""
    for name, value in values.items():
        if is_locked(executor, name):
            raise DbclustError(
                f"dbclust needs {name} = {value!r} while it runs, and the configuration is locked. "
                f"Set that value before lock_configuration, or list {name} in allowed_configs."
            )
        executor.rows(_set_sql(name, value))


def restore(executor: Executor, values: Mapping[str, Any]) -> None:
    """A setting that followed the database's value follows it again."""
    for name in values:
        executor.attempt(f"RESET SESSION {name}")
    for name in differences(executor, values):
        executor.attempt(_set_sql(name, values[name]))


def _set_sql(name: str, value: Any) -> str:
    return f"SET SESSION {name} = {literal(str(value))}"
