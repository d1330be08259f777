"""Parsers of feeds, lists, dates and HTML. Nothing is imported here, so a function loads only those that it uses."""
