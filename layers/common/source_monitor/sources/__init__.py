"""A source's settings and state: adding, editing, deleting and counting sources, and committing their changes."""
