"""Keeps the import paths of version 0.1.0 working. Nothing in the product uses them."""
