"""The Python forms, their results and pictures."""
