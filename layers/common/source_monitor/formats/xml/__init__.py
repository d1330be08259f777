"""Scans XML that may be broken, for the readers of feeds and of OPML."""
