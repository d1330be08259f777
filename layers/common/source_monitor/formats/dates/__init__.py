"""Reads dates as publishers write them. `parsing.py` is the entry."""
