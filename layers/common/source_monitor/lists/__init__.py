"""Many sources at once: imports, exports and bulk actions."""
