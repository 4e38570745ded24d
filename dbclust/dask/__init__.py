"""Clustering a partitioned Parquet data set on a Dask cluster. Needs `dbclust[dask]`."""

from importlib.util import find_spec

if find_spec("distributed") is None:
    raise ImportError("dbclust.dask needs Dask. Install it with: pip install 'dbclust[dask]'")

from .clustering import cluster
from .result import DatasetResult

__all__ = ["DatasetResult", "cluster"]
