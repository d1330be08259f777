"""Writes output feeds."""
