"""The steps of `autocluster`."""
