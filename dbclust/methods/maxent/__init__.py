"""Clusters described by their moments alone: what `cbe` and `enclus` share."""
