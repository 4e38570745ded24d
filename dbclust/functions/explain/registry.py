"""The functions that explain a label column."""

from . import columns, compare, distances, profile, quality, reasons, rules, sweep, tree

EXPLAINING = (
    columns.CLUSTER_COLUMNS,
    distances.CLUSTER_DISTANCES,
    sweep.CLUSTER_SWEEP,
    profile.CLUSTER_PROFILE,
    rules.CLUSTER_RULES,
    tree.CLUSTER_TREE,
    reasons.CLUSTER_REASONS,
    quality.CLUSTER_QUALITY,
    compare.CLUSTER_COMPARE,
)
