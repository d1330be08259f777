"""Finds items: queries, the index, stories and output feeds."""
