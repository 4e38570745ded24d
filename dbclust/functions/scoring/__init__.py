"""A stored model as plain SQL."""
