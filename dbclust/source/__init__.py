"""Finding and opening what is clustered: a table, view, file or frame."""
