"""What `dpcm` and `autocluster` share: prepared columns, the search for clusters, the verdict."""
