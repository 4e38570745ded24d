"""Numeric arrays as rows of the table `arrays`, and back."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..methods.method import Arrays

ArraysByOwner = dict[str, Arrays]


def arrays_table(groups: Sequence[ArraysByOwner]) -> pa.Table:
    rows = [
        (group, owner, name, array)
        for group, owners in enumerate(groups)
        for owner, named in owners.items()
        for name, array in named.items()
    ]
    places, owners, names, arrays = zip(*rows, strict=True)
    edges = np.cumsum([0, *(array.size for array in arrays)])
    elements = np.concatenate([array.ravel() for array in arrays], dtype=np.float64)
    return pa.table(
        {
            "group_position": places,
            "owner": owners,
            "name": names,
            "dtype": [array.dtype.name for array in arrays],
            "shape": pa.array([array.shape for array in arrays], pa.list_(pa.int64())),
            "elements": pa.ListArray.from_arrays(pa.array(edges, pa.int32()), elements),
        }
    )


def read_arrays(table: pa.Table, groups: int) -> list[ArraysByOwner]:
    found: list[ArraysByOwner] = [{"method": {}, "baseline": {}} for _ in range(groups)]
    lists = table["elements"].combine_chunks()
    edges, elements = lists.offsets.to_pylist(), lists.values.to_numpy(zero_copy_only=False)
    for at, row in enumerate(table.drop_columns("elements").to_pylist()):
        array = elements[edges[at] : edges[at + 1]].astype(row["dtype"]).reshape(row["shape"])
        found[row["group_position"]][row["owner"]][row["name"]] = array
    return found
