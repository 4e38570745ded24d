"""What every method shares: fit, label every row, number the clusters, write."""
