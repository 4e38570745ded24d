"""The tables of a model of an earlier format, as those of the current one."""

from hashlib import sha256

import pyarrow as pa

Tables = dict[str, pa.Table]

FORMAT_1_PARTS = ("columns", "levels", "clusters", "arrays")
_ARRAY_NAMES = {"piles": "point_masses", "slots": "cell_counts", "slot_costs": "cell_costs"}


def from_format_1(tables: Tables) -> Tables:
    """Format 1 has one group, no row weights and no descriptions, and its notes are one text."""
    [header] = tables["models"].to_pylist()
    identity = [header[each] for each in ("method", "source", "created_at", "settings", "notes")]
    added = {
        "fit_id": sha256(repr(identity).encode()).hexdigest()[:32],
        "group_types": [],
        "shared_notes": [],
    }
    group = {
        "position": 0,
        "key": [],
        "rows_fitted": header["rows_fitted"],
        "warnings": [],
        "remarks": [header["notes"]] if header["notes"] else [],
        "has_structure": None,
    }
    parts = {part: _with(tables[part], group_position=0) for part in FORMAT_1_PARTS}
    clusters = _with(parts["clusters"], description=None, weight=None)
    return parts | {
        "models": pa.Table.from_pylist([header | added]),
        "groups": pa.Table.from_pylist([group]),
        "columns": _with(parts["columns"], details=None),
        "arrays": _renamed(parts["arrays"]),
        "clusters": clusters.drop_columns("weight").append_column("weight", clusters["size"]),
    }


def _renamed(arrays: pa.Table) -> pa.Table:
    """A column had room for one point mass, and now has a row of them."""
    names = [_ARRAY_NAMES.get(name, name) for name in arrays["name"].to_pylist()]
    pairs = zip(names, arrays["shape"].to_pylist(), strict=True)
    shapes = [[*shape, 1] if name == "point_masses" else shape for name, shape in pairs]
    kept = arrays.drop_columns(["name", "shape"])
    return kept.append_column("name", [names]).append_column("shape", [shapes])


def _with(table: pa.Table, **constants: object) -> pa.Table:
    """A database that also holds newer models has these columns already, as NULLs."""
    table = table.drop_columns([name for name in constants if name in table.column_names])
    for name, value in constants.items():
        table = table.append_column(name, pa.repeat(value, len(table)))
    return table
