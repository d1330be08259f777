"""Prints lines, tables and JSON, and puts times and counts into words."""
