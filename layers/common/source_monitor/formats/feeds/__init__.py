"""Reads RSS, RDF, Atom and JSON Feed. `reader.py` is the entry."""
