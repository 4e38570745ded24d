# Written by docs/make_reference.py. Edit the declarations, not this file.
# ruff: noqa
# fmt: off
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

import pyarrow as pa

from .inputs import Database, Source
from .result import Result

__all__ = [
    "dpcm",
    "dpcm_labels",
    "autocluster",
    "autocluster_labels",
    "autocluster_signal",
    "cbe",
    "cbe_labels",
    "cbe_front",
    "enclus",
    "enclus_labels",
    "enclus_subspaces",
    "kprototypes",
    "kprototypes_labels",
    "kmeans",
    "kmeans_labels",
    "fuzzy_cmeans",
    "fuzzy_cmeans_labels",
    "cluster_columns",
    "cluster_distances",
    "cluster_sweep",
    "cluster_profile",
    "cluster_rules",
    "cluster_tree",
    "cluster_reasons",
    "cluster_quality",
    "cluster_compare",
    "cluster_report",
    "cluster_predict",
    "cluster_assign",
    "cluster_drift",
    "cluster_recut",
    "cluster_models",
    "cluster_name",
    "cluster_drop",
    "cluster_export",
    "cluster_import",
    "cluster_sql",
    "cluster_view",
]

def dpcm(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    p: float = 0.015,
    dc: float | None = None,
    kernel: Literal['gaussian', 'cutoff'] = 'gaussian',
    rho_min: float | None = None,
    delta_min: float | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
    write: bool | None = None,
) -> Result:
    """Density peaks on mixed data: clusters of any shape around real rows. Start here.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    p
        The share of pairs within the cutoff.
    dc
        The cutoff itself, instead of `p`.
    kernel
        How neighbours add to density. Takes one of 'gaussian', 'cutoff'.
    rho_min
        With `delta_min`: the least rho of a centre.
    delta_min
        With `rho_min`: the least delta of a centre.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.
    write
        Write the labels. By default a table does, a frame not.

    Returns
    -------
    Result
        The labels, a summary of each cluster, plots, a report and the model.
    """

def dpcm_labels(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    p: float = 0.015,
    dc: float | None = None,
    kernel: Literal['gaussian', 'cutoff'] = 'gaussian',
    rho_min: float | None = None,
    delta_min: float | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """The source's rows with their `dpcm` labels. Writes nothing.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    p
        The share of pairs within the cutoff.
    dc
        The cutoff itself, instead of `p`.
    kernel
        How neighbours add to density. Takes one of 'gaussian', 'cutoff'.
    rho_min
        With `delta_min`: the least rho of a centre.
    delta_min
        With `rho_min`: the least delta of a centre.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus cluster, rho, delta, gamma, is_centre, is_halo.
    """

def autocluster(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
    write: bool | None = None,
) -> Result:
    """As `dpcm`, from random seeds: it gives each row a confidence, and no decision graph.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.
    write
        Write the labels. By default a table does, a frame not.

    Returns
    -------
    Result
        The labels, a summary of each cluster, plots, a report and the model.
    """

def autocluster_labels(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """The source's rows with their `autocluster` labels. Writes nothing.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus cluster, confidence.
    """

def autocluster_signal(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """What `autocluster` finds in each column: signal, noise, copy or surplus.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns column_name, finding.
    """

def cbe(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    search: Literal['memetic', 'ega'] = 'memetic',
    pick: Literal['shortest', 'front'] = 'shortest',
    population: int | None = None,
    generations: int | None = None,
    crossover: float = 0.9,
    mutation: float = 0.09,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
    write: bool | None = None,
) -> Result:
    """Clustering based on entropy (CBE): even clusters of small spread, by genetic search.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    search
        From good starts with local search, or the paper's plain genetic algorithm. Takes
        one of 'memetic', 'ega'.
    pick
        Take the shortest code of all, or of the Pareto front; 'ega' keeps to its front.
        Takes one of 'shortest', 'front'.
    population
        Individuals: 16, or 100 for 'ega'.
    generations
        By default 1 to 10, by the table's size, or 800 for 'ega'.
    crossover
        The chance that a couple is crossed.
    mutation
        Mutations per gene of a child.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.
    write
        Write the labels. By default a table does, a frame not.

    Returns
    -------
    Result
        The labels, a summary of each cluster, plots, a report and the model.
    """

def cbe_labels(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    search: Literal['memetic', 'ega'] = 'memetic',
    pick: Literal['shortest', 'front'] = 'shortest',
    population: int | None = None,
    generations: int | None = None,
    crossover: float = 0.9,
    mutation: float = 0.09,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """The source's rows with their `cbe` labels. Writes nothing.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    search
        From good starts with local search, or the paper's plain genetic algorithm. Takes
        one of 'memetic', 'ega'.
    pick
        Take the shortest code of all, or of the Pareto front; 'ega' keeps to its front.
        Takes one of 'shortest', 'front'.
    population
        Individuals: 16, or 100 for 'ega'.
    generations
        By default 1 to 10, by the table's size, or 800 for 'ega'.
    crossover
        The chance that a couple is crossed.
    mutation
        Mutations per gene of a child.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus cluster.
    """

def cbe_front(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    search: Literal['memetic', 'ega'] = 'memetic',
    pick: Literal['shortest', 'front'] = 'shortest',
    population: int | None = None,
    generations: int | None = None,
    crossover: float = 0.9,
    mutation: float = 0.09,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """The Pareto front of `cbe`, entropy against spread, and the partition that it chose.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    search
        From good starts with local search, or the paper's plain genetic algorithm. Takes
        one of 'memetic', 'ega'.
    pick
        Take the shortest code of all, or of the Pareto front; 'ega' keeps to its front.
        Takes one of 'shortest', 'front'.
    population
        Individuals: 16, or 100 for 'ega'.
    generations
        By default 1 to 10, by the table's size, or 800 for 'ega'.
    crossover
        The chance that a couple is crossed.
    mutation
        Mutations per gene of a child.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns entropy, spread, code_length, shares, on_front, is_chosen.
    """

def enclus(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
    write: bool | None = None,
) -> Result:
    """ENCLUS: finds the few columns that depend on one another, and clusters in those.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.
    write
        Write the labels. By default a table does, a frame not.

    Returns
    -------
    Result
        The labels, a summary of each cluster, plots, a report and the model.
    """

def enclus_labels(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """The source's rows with their `enclus` labels. Writes nothing.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus cluster.
    """

def enclus_subspaces(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """The subspaces that `enclus` found, best first, with their entropy and interest.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns rank, column_names, entropy, interest, interest_gain, score,
        is_chosen.
    """

def kprototypes(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    gamma: float | None = None,
    starts: int = 10,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
    write: bool | None = None,
) -> Result:
    """k-prototypes: means for numbers and modes for categories; k-modes without numbers.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    gamma
        The cost of a category that differs; by default half the numbers' mean deviation.
    starts
        Seeded starts, of which the best is kept.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.
    write
        Write the labels. By default a table does, a frame not.

    Returns
    -------
    Result
        The labels, a summary of each cluster, plots, a report and the model.
    """

def kprototypes_labels(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    gamma: float | None = None,
    starts: int = 10,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """The source's rows with their `kprototypes` labels. Writes nothing.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    gamma
        The cost of a category that differs; by default half the numbers' mean deviation.
    starts
        Seeded starts, of which the best is kept.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus cluster.
    """

def kmeans(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    starts: int = 10,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
    write: bool | None = None,
) -> Result:
    """k-means on scaled numbers and dummy-coded categories.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    starts
        Seeded starts, of which the best is kept.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.
    write
        Write the labels. By default a table does, a frame not.

    Returns
    -------
    Result
        The labels, a summary of each cluster, plots, a report and the model.
    """

def kmeans_labels(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    starts: int = 10,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """The source's rows with their `kmeans` labels. Writes nothing.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    starts
        Seeded starts, of which the best is kept.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus cluster.
    """

def fuzzy_cmeans(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    fuzziness: float = 2.0,
    starts: int = 10,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
    write: bool | None = None,
) -> Result:
    """Fuzzy c-means: each row belongs to every cluster in some degree.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    fuzziness
        The exponent m; near 1 is k-means.
    starts
        Seeded starts, of which the best is kept.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.
    write
        Write the labels. By default a table does, a frame not.

    Returns
    -------
    Result
        The labels, a summary of each cluster, plots, a report and the model.
    """

def fuzzy_cmeans_labels(
    con: Database | None,
    source: Source,
    k: int | None = None,
    *,
    min_size: float | None = None,
    fuzziness: float = 2.0,
    starts: int = 10,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    align_to: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """The source's rows with their `fuzzy_cmeans` labels. Writes nothing.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    k
        Number of clusters; by default chosen from the data.
    min_size
        The least rows in a cluster; under 1, the least share.
    fuzziness
        The exponent m; near 1 is k-means.
    starts
        Seeded starts, of which the best is kept.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    align_to
        An earlier label column or model whose ids the clusters take over.
    seed
        Seed of every random choice.
    overwrite
        Write over a column that dbclust did not make.
    model
        The name of a stored model.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus cluster, membership, memberships.
    """

def cluster_columns(
    con: Database | None,
    source: Source,
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    model: str | None = None,
) -> pa.Table:
    """A row per column: its role, why, and its entropy weight.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    model
        The name of a stored model.

    Returns
    -------
    pyarrow.Table
        With the columns column_name, role, reason, missing, levels, entropy_weight, type.
    """

def cluster_distances(
    con: Database | None,
    source: Source,
    *,
    nearest: int | None = None,
    from_rows: Iterable[int] | None = None,
    to_rows: Iterable[int] | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] | None = None,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] | None = None,
    model: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """The mixed distance between rows, numbered from 0: a block of pairs, or nearest
    neighbours.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    nearest
        Only this many nearest other rows for each.
    from_rows
        The rows to measure from; by default all.
    to_rows
        The rows to measure to; by default all.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. By default as the fit did. Takes one of 'fill',
        'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. By default as the fit did. Takes one of 'minmax',
        'standard', 'rank', 'log', 'none'.
    model
        The name of a stored model.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns from_row, to_row, distance.
    """

def cluster_sweep(
    con: Database | None,
    source: Source,
    *,
    method: Literal['dpcm', 'autocluster', 'cbe', 'enclus', 'kprototypes', 'kmeans', 'fuzzy_cmeans'] = 'dpcm',
    ks: Iterable[int] | None = None,
    robust: bool = True,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] = 'fill',
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
    sample: int | None = None,
    seed: int = 0,
) -> pa.Table:
    """A row per number of clusters, with the evidence for it. Writes nothing.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    method
        The method to fit. Takes one of 'dpcm', 'autocluster', 'cbe', 'enclus',
        'kprototypes', 'kmeans', 'fuzzy_cmeans'.
    ks
        The numbers of clusters to try; by default 2 to 10, and the automatic one.
    robust
        Tame outliers and drop unrelated columns; false is the paper's way.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. Takes one of 'fill', 'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns k, explained, silhouette, stability, smallest_share, is_chosen,
        chosen_share, rows_used, notes.
    """

def cluster_profile(
    con: Database | None,
    source: Source,
    *,
    outcomes: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] | None = None,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] | None = None,
    model: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """Per cluster and column: what is typical, and how and how much it sets the cluster apart.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    outcomes
        Columns to describe per cluster, such as churn.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. By default as the fit did. Takes one of 'fill',
        'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. By default as the fit did. Takes one of 'minmax',
        'standard', 'rank', 'log', 'none'.
    model
        The name of a stored model.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns cluster, column_name, typical, overall, importance, typical_share,
        rows_used, statistic, mean, overall_mean, direction, share_of_total, level,
        level_share, overall_level_share, summary, is_outcome, name.
    """

def cluster_rules(
    con: Database | None,
    source: Source,
    *,
    most_columns: int = 3,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] | None = None,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] | None = None,
    model: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """Per cluster, a short SQL predicate that selects it, with its precision and recall.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    most_columns
        Most columns in a rule.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. By default as the fit did. Takes one of 'fill',
        'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. By default as the fit did. Takes one of 'minmax',
        'standard', 'rank', 'log', 'none'.
    model
        The name of a stored model.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns cluster, rule, precision, recall, wording, name.
    """

def cluster_tree(
    con: Database | None,
    source: Source,
    *,
    max_leaves: int = 12,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] | None = None,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] | None = None,
    model: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """A few SQL predicates, each with its cluster. Every possible row meets exactly one.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    max_leaves
        Most rules.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. By default as the fit did. Takes one of 'fill',
        'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. By default as the fit did. Takes one of 'minmax',
        'standard', 'rank', 'log', 'none'.
    model
        The name of a stored model.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns cluster, rule, size, purity, wording, name.
    """

def cluster_reasons(
    con: Database | None,
    source: Source,
    *,
    most: int = 3,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] | None = None,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] | None = None,
    model: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """The source's rows, each with the columns that put it in its cluster, strongest first.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    most
        Most columns to name per row.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. By default as the fit did. Takes one of 'fill',
        'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. By default as the fit did. Takes one of 'minmax',
        'standard', 'rank', 'log', 'none'.
    model
        The name of a stored model.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus reasons.
    """

def cluster_quality(
    con: Database | None,
    source: Source,
    *,
    truth: str | None = None,
    resamples: int = 5,
    method: Literal['dpcm', 'autocluster', 'cbe', 'enclus', 'kprototypes', 'kmeans', 'fuzzy_cmeans'] | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] | None = None,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] | None = None,
    model: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """Silhouette and stability; with `truth` also accuracy, purity, ARI and NMI.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    truth
        A column of true classes.
    resamples
        Refits that measure stability.
    method
        The method to refit; by default the one that wrote the labels, or else dpcm. Takes
        one of 'dpcm', 'autocluster', 'cbe', 'enclus', 'kprototypes', 'kmeans',
        'fuzzy_cmeans'.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. By default as the fit did. Takes one of 'fill',
        'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. By default as the fit did. Takes one of 'minmax',
        'standard', 'rank', 'log', 'none'.
    model
        The name of a stored model.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns metric, value, rows_used.
    """

def cluster_compare(
    con: Database | None,
    source: Source,
    old: str,
    new: str,
    *,
    group_by: Sequence[str] | None = None,
    row_weight: str | None = None,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pa.Table:
    """How rows moved between two label columns: what was kept, split, merged or moved.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    old
        The earlier label column.
    new
        The later label column.
    group_by
        Cluster within each group of these columns' values.
    row_weight
        A column that says how much each row counts.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.

    Returns
    -------
    pyarrow.Table
        With the columns old_cluster, new_cluster, size, share_of_old, change.
    """

def cluster_report(
    con: Database | None,
    source: Source,
    path: str | PathLike[str],
    *,
    outcomes: Sequence[str] | None = None,
    title: str | None = None,
    overwrite: bool = False,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    numerical: Sequence[str] | None = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    cyclic: Mapping[str, float] | None = None,
    geo: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    row_weight: str | None = None,
    group_by: Sequence[str] | None = None,
    missing: Literal['fill', 'skip'] | None = None,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] | None = None,
    model: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """Write an HTML page on the clusters: a verdict, sizes, a card each, a comparison and a
    map.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    source
        The table, view, frame or file.
    path
        The HTML file to write.
    outcomes
        Columns to describe per cluster, such as churn.
    title
        The heading; by default it names the source.
    overwrite
        Replace the file if it exists.
    columns
        Use only these columns, even ones that look like keys.
    exclude
        Leave these columns out.
    categorical
        Treat these columns as categories.
    numerical
        Treat these columns as numbers.
    ordinal
        Categories whose levels have an order.
    cyclic
        Numbers that wrap, as TIME columns do.
    geo
        Latitude and longitude in degrees, as one feature.
    weights
        Column weights; 0 leaves a column out.
    row_weight
        A column that says how much each row counts.
    group_by
        Cluster within each group of these columns' values.
    missing
        Keep rows with gaps, or skip them. By default as the fit did. Takes one of 'fill',
        'skip'.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    scale
        How numbers are scaled. By default as the fit did. Takes one of 'minmax',
        'standard', 'rank', 'log', 'none'.
    model
        The name of a stored model.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns path.
    """

def cluster_predict(
    con: Database | None,
    model: str,
    source: Source,
    *,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
) -> pa.Table:
    """The source's rows with a model's labels, their distance to the centre, and an outlier
    flag.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.
    source
        The table, view, frame or file.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.

    Returns
    -------
    pyarrow.Table
        The source's rows, plus cluster, distance, is_outlier, cluster_name.
    """

def cluster_assign(
    con: Database | None,
    model: str,
    source: Source,
    *,
    filter: str | None = None,
    label_column: str = 'cluster',
    overwrite: bool = False,
) -> pa.Table:
    """Write a model's labels into a table, with no new fit.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.
    source
        The table, view, frame or file.
    filter
        A SQL predicate; the other rows take no part.
    label_column
        The column of labels.
    overwrite
        Write over a column that dbclust did not make.

    Returns
    -------
    pyarrow.Table
        With the columns cluster, size, share, centre, rows_fitted, notes, name,
        description, weight.
    """

def cluster_drift(
    con: Database | None,
    model: str,
    source: Source,
    *,
    filter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    label_column: str = 'cluster',
    seed: int = 0,
) -> pa.Table:
    """Per cluster of a model: its share then and now, its outliers, and whether it has
    drifted.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.
    source
        The table, view, frame or file.
    filter
        A SQL predicate; the other rows take no part.
    encoding
        A text file's encoding, such as 'cp1252', if not UTF-8.
    sheet
        The sheet of an Excel workbook.
    label_column
        The column of labels.
    seed
        Seed of every random choice.

    Returns
    -------
    pyarrow.Table
        With the columns cluster, share_then, share_now, outlier_share, drifted, reason,
        rows_used.
    """

def cluster_recut(
    con: Database | None,
    model: str,
    k: int | None = None,
    *,
    rho_min: float | None = None,
    delta_min: float | None = None,
    new_model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """Cut a stored dpcm model at another k, without reading the table again.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.
    k
        Number of clusters; by default chosen from the data.
    rho_min
        With `delta_min`: the least rho of a centre.
    delta_min
        With `rho_min`: the least delta of a centre.
    new_model
        The name of the new cut; by default the model's own.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        With the columns cluster, size, share, centre, rows_fitted, notes, name,
        description, weight.
    """

def cluster_models(
    con: Database | None,
) -> pa.Table:
    """A row per stored model.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.

    Returns
    -------
    pyarrow.Table
        With the columns model, method, k, source, created_at, rows_fitted, format_version.
    """

def cluster_name(
    con: Database | None,
    model: str,
    names: Mapping[int, str],
    *,
    in_group: Sequence[object] | None = None,
) -> pa.Table:
    """Name a model's clusters. A name follows its cluster through refits.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.
    names
        A map of cluster to name.
    in_group
        The values of the one group whose clusters are named; by default every group's are.

    Returns
    -------
    pyarrow.Table
        With the columns cluster, size, share, centre, rows_fitted, notes, name,
        description, weight.
    """

def cluster_drop(
    con: Database | None,
    model: str,
) -> pa.Table:
    """Delete a stored model.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.

    Returns
    -------
    pyarrow.Table
        With the columns model.
    """

def cluster_export(
    con: Database | None,
    model: str,
    path: str | PathLike[str],
    *,
    overwrite: bool = False,
    with_rows: bool = False,
) -> pa.Table:
    """Write a stored model to a file, by default without any rows of the table.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.
    path
        The model file.
    overwrite
        Replace the file if it exists.
    with_rows
        Allow the result to hold rows of the table.

    Returns
    -------
    pyarrow.Table
        With the columns model, path.
    """

def cluster_import(
    con: Database | None,
    path: str | PathLike[str],
    *,
    model: str | None = None,
    replace_model: bool = False,
) -> pa.Table:
    """Store the model that a file holds.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    path
        The model file.
    model
        The name to store it under; by default the one it had.
    replace_model
        Replace a stored model of that name.

    Returns
    -------
    pyarrow.Table
        With the columns model, path.
    """

def cluster_sql(
    con: Database | None,
    model: str,
    table: str,
    *,
    dialect: str = 'duckdb',
    with_rows: bool = False,
    label_column: str = 'cluster',
    keep: Sequence[str] | None = None,
) -> pa.Table:
    """A model as one SELECT that labels a table's rows in any database, without dbclust.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.
    table
        The name of the table or view whose rows are labelled.
    dialect
        'duckdb', 'postgres', 'sqlite', or another dialect of sqlglot.
    with_rows
        Allow the result to hold rows of the table.
    label_column
        The column of labels.
    keep
        The table's columns that the result shows; by default all.

    Returns
    -------
    pyarrow.Table
        With the columns sql.
    """

def cluster_view(
    con: Database | None,
    model: str,
    table: str,
    view: str,
    *,
    overwrite: bool = False,
    with_rows: bool = False,
    label_column: str = 'cluster',
    keep: Sequence[str] | None = None,
) -> pa.Table:
    """Create a view that labels a table's rows, later ones too, for any DuckDB client.

    Parameters
    ----------
    con
        A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file
        needs none: pass None.
    model
        The name of a stored model.
    table
        The name of the table or view whose rows are labelled.
    view
        The name of the view to create.
    overwrite
        Replace a view or table of that name.
    with_rows
        Allow the result to hold rows of the table.
    label_column
        The column of labels.
    keep
        The table's columns that the result shows; by default all.

    Returns
    -------
    pyarrow.Table
        With the columns view, model.
    """
