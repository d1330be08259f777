"""Reads XML: well-formed documents with expat, and broken ones with a scanner. Both give `elements.Element`."""
