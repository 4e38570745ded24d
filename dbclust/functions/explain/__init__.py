"""Functions that describe a table or a clustering, and write nothing."""
