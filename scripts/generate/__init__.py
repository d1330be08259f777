"""Writes the files that follow from declarations in the code."""
