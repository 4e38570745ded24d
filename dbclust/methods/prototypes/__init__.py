"""Clusters around prototypes: what k-prototypes, k-means and fuzzy c-means share."""
