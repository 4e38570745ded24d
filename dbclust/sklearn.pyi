# Written by docs/make_reference.py. Edit the declarations, not this file.
# ruff: noqa
# fmt: off
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

import numpy as np

from .api.estimators import ESTIMATORS, Clusterer

__all__ = [
    "ESTIMATORS",
    "DensityPeaks",
    "AutoCluster",
    "CBE",
    "Enclus",
    "KPrototypes",
    "KMeans",
    "FuzzyCMeans",
]

class DensityPeaks(Clusterer):
    """Density peaks on mixed data: clusters of any shape around real rows. Start here.

    Parameters
    ----------
    n_clusters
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
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    random_state
        Seed of every random choice.

    Attributes
    ----------
    labels_
        A cluster per row, largest cluster first; -1 for a row that was left out.
    n_clusters_
        The number of clusters.
    summary_
        An Arrow table with a row per cluster: its size, share and centre.
    per_row_
        An Arrow table with the label and the method's own values for each row.
    notes_
        What was skipped, filled, clipped or sampled.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: float | None = None,
        p: float = 0.015,
        dc: float | None = None,
        kernel: Literal['gaussian', 'cutoff'] = 'gaussian',
        rho_min: float | None = None,
        delta_min: float | None = None,
        robust: bool = True,
        columns: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        categorical: Sequence[str | int] | None = None,
        numerical: Sequence[str | int] | None = None,
        ordinal: Mapping[Any, Sequence[object]] | None = None,
        cyclic: Mapping[Any, float] | None = None,
        geo: Sequence[str | int] | None = None,
        weights: Mapping[Any, float] | None = None,
        row_weight: str | int | None = None,
        group_by: Sequence[str | int] | None = None,
        missing: Literal['fill', 'skip'] = 'fill',
        scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
        sample: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None: ...

class AutoCluster(Clusterer):
    """As `dpcm`, from random seeds: it gives each row a confidence, and no decision graph.

    Parameters
    ----------
    n_clusters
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
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    random_state
        Seed of every random choice.

    Attributes
    ----------
    labels_
        A cluster per row, largest cluster first; -1 for a row that was left out.
    n_clusters_
        The number of clusters.
    summary_
        An Arrow table with a row per cluster: its size, share and centre.
    per_row_
        An Arrow table with the label and the method's own values for each row.
    notes_
        What was skipped, filled, clipped or sampled.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: float | None = None,
        robust: bool = True,
        columns: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        categorical: Sequence[str | int] | None = None,
        numerical: Sequence[str | int] | None = None,
        ordinal: Mapping[Any, Sequence[object]] | None = None,
        cyclic: Mapping[Any, float] | None = None,
        geo: Sequence[str | int] | None = None,
        weights: Mapping[Any, float] | None = None,
        row_weight: str | int | None = None,
        group_by: Sequence[str | int] | None = None,
        missing: Literal['fill', 'skip'] = 'fill',
        scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
        sample: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None: ...

class CBE(Clusterer):
    """Clustering based on entropy (CBE): even clusters of small spread, by genetic search.

    Parameters
    ----------
    n_clusters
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
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    random_state
        Seed of every random choice.

    Attributes
    ----------
    labels_
        A cluster per row, largest cluster first; -1 for a row that was left out.
    n_clusters_
        The number of clusters.
    summary_
        An Arrow table with a row per cluster: its size, share and centre.
    per_row_
        An Arrow table with the label and the method's own values for each row.
    notes_
        What was skipped, filled, clipped or sampled.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: float | None = None,
        search: Literal['memetic', 'ega'] = 'memetic',
        pick: Literal['shortest', 'front'] = 'shortest',
        population: int | None = None,
        generations: int | None = None,
        crossover: float = 0.9,
        mutation: float = 0.09,
        robust: bool = True,
        columns: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        categorical: Sequence[str | int] | None = None,
        numerical: Sequence[str | int] | None = None,
        ordinal: Mapping[Any, Sequence[object]] | None = None,
        cyclic: Mapping[Any, float] | None = None,
        geo: Sequence[str | int] | None = None,
        weights: Mapping[Any, float] | None = None,
        row_weight: str | int | None = None,
        group_by: Sequence[str | int] | None = None,
        missing: Literal['fill', 'skip'] = 'fill',
        scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
        sample: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None: ...

class Enclus(Clusterer):
    """ENCLUS: finds the few columns that depend on one another, and clusters in those.

    Parameters
    ----------
    n_clusters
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
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    random_state
        Seed of every random choice.

    Attributes
    ----------
    labels_
        A cluster per row, largest cluster first; -1 for a row that was left out.
    n_clusters_
        The number of clusters.
    summary_
        An Arrow table with a row per cluster: its size, share and centre.
    per_row_
        An Arrow table with the label and the method's own values for each row.
    notes_
        What was skipped, filled, clipped or sampled.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: float | None = None,
        robust: bool = True,
        columns: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        categorical: Sequence[str | int] | None = None,
        numerical: Sequence[str | int] | None = None,
        ordinal: Mapping[Any, Sequence[object]] | None = None,
        cyclic: Mapping[Any, float] | None = None,
        geo: Sequence[str | int] | None = None,
        weights: Mapping[Any, float] | None = None,
        row_weight: str | int | None = None,
        group_by: Sequence[str | int] | None = None,
        missing: Literal['fill', 'skip'] = 'fill',
        scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
        sample: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None: ...

class KPrototypes(Clusterer):
    """k-prototypes: means for numbers and modes for categories; k-modes without numbers.

    Parameters
    ----------
    n_clusters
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
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    random_state
        Seed of every random choice.

    Attributes
    ----------
    labels_
        A cluster per row, largest cluster first; -1 for a row that was left out.
    n_clusters_
        The number of clusters.
    summary_
        An Arrow table with a row per cluster: its size, share and centre.
    per_row_
        An Arrow table with the label and the method's own values for each row.
    notes_
        What was skipped, filled, clipped or sampled.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: float | None = None,
        gamma: float | None = None,
        starts: int = 10,
        columns: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        categorical: Sequence[str | int] | None = None,
        numerical: Sequence[str | int] | None = None,
        ordinal: Mapping[Any, Sequence[object]] | None = None,
        cyclic: Mapping[Any, float] | None = None,
        geo: Sequence[str | int] | None = None,
        weights: Mapping[Any, float] | None = None,
        row_weight: str | int | None = None,
        group_by: Sequence[str | int] | None = None,
        missing: Literal['fill', 'skip'] = 'fill',
        scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
        sample: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None: ...

class KMeans(Clusterer):
    """k-means on scaled numbers and dummy-coded categories.

    Parameters
    ----------
    n_clusters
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
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    random_state
        Seed of every random choice.

    Attributes
    ----------
    labels_
        A cluster per row, largest cluster first; -1 for a row that was left out.
    n_clusters_
        The number of clusters.
    summary_
        An Arrow table with a row per cluster: its size, share and centre.
    per_row_
        An Arrow table with the label and the method's own values for each row.
    notes_
        What was skipped, filled, clipped or sampled.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: float | None = None,
        starts: int = 10,
        columns: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        categorical: Sequence[str | int] | None = None,
        numerical: Sequence[str | int] | None = None,
        ordinal: Mapping[Any, Sequence[object]] | None = None,
        cyclic: Mapping[Any, float] | None = None,
        geo: Sequence[str | int] | None = None,
        weights: Mapping[Any, float] | None = None,
        row_weight: str | int | None = None,
        group_by: Sequence[str | int] | None = None,
        missing: Literal['fill', 'skip'] = 'fill',
        scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
        sample: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None: ...

class FuzzyCMeans(Clusterer):
    """Fuzzy c-means: each row belongs to every cluster in some degree.

    Parameters
    ----------
    n_clusters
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
    scale
        How numbers are scaled. Takes one of 'minmax', 'standard', 'rank', 'log', 'none'.
    sample
        Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else
        30,000.
    random_state
        Seed of every random choice.

    Attributes
    ----------
    labels_
        A cluster per row, largest cluster first; -1 for a row that was left out.
    n_clusters_
        The number of clusters.
    summary_
        An Arrow table with a row per cluster: its size, share and centre.
    per_row_
        An Arrow table with the label and the method's own values for each row.
    notes_
        What was skipped, filled, clipped or sampled.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: float | None = None,
        fuzziness: float = 2.0,
        starts: int = 10,
        columns: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        categorical: Sequence[str | int] | None = None,
        numerical: Sequence[str | int] | None = None,
        ordinal: Mapping[Any, Sequence[object]] | None = None,
        cyclic: Mapping[Any, float] | None = None,
        geo: Sequence[str | int] | None = None,
        weights: Mapping[Any, float] | None = None,
        row_weight: str | int | None = None,
        group_by: Sequence[str | int] | None = None,
        missing: Literal['fill', 'skip'] = 'fill',
        scale: Literal['minmax', 'standard', 'rank', 'log', 'none'] = 'minmax',
        sample: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None: ...
