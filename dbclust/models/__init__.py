"""Fitted models: storing them, and using them on new rows."""
