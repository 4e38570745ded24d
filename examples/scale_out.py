"""Cluster a hive-partitioned Parquet data set on Dask. Needs `dbclust[dask]`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from distributed import Client

import dbclust.dask

CUSTOMERS = """
    SELECT
        range AS customer_id,
        2023 + range % 2 AS year,
        25 + 20 * (range % 3) + hash(range, 1) % 800 / 100 AS age,
        [200, 900, 500][1 + range % 3] + hash(range, 2) % 150 AS spend,
        ['Basic', 'Gold', 'Silver'][1 + range % 3] AS plan
    FROM range(6000)
"""


def main():
    with TemporaryDirectory() as folder:
        customers, segments = Path(folder, "customers"), Path(folder, "segments")
        duckdb.sql(CUSTOMERS).write_parquet(str(customers), partition_by=["year"])

        # For a real cluster, give the scheduler's address instead.
        with Client(
            n_workers=2, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as client:  # fmt: skip
            result = dbclust.dask.cluster(client, customers, segments, k=3, exclude=["year"])

        print(result)
        result.export(Path(folder, "model.parquet"))
        labelled = duckdb.read_parquet(f"{segments}/*/*.parquet", hive_partitioning=True)
        labelled.aggregate("year, cluster, count(*), round(avg(spend))").order("1, 2").show()


if __name__ == "__main__":  # worker processes import this file
    main()
