"""Bytes in, values out. Nothing is imported here, so that a function loads only the parsers that it uses."""
