"""Reads and writes subscription lists. `reader.py` is the entry for reading."""
