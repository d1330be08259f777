"""A stack's configuration as a file: `files.py` is the entry."""
