"""Rows and objects in SQLite, and what happens when its disk is full."""
