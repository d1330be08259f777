"""Search: query time, indexing cost and the comparison with reader."""
