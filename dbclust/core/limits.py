"""Sizes past which dbclust refuses, or changes its approach. docs/limits.md explains them."""

MAX_COLUMNS = 2_000
MAX_LEVELS = 20_000_000
MAX_CLUSTERS = 1_000
MAX_FITTED_ROWS = 20_000_000
MAX_DISTANCES = 25_000_000

EXACT_ROWS = 100_000  # distinct rows up to which a fit uses them all
SAMPLE_ROWS = 30_000  # distinct rows that a fit uses above that
