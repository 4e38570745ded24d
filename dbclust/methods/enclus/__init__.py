"""ENCLUS's grid, and its search for subspaces."""
