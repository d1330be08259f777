"""Turns a document's entries into stored items, once each, and prunes them."""
