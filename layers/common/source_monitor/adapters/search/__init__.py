"""The two search engines."""
