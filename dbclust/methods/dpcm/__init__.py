"""The steps of density peaks: cutoff, decision graph, centres."""
