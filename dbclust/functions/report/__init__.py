"""A page about the segments, for someone who will read one page."""
