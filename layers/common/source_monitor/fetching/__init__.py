"""One fetch, from the claim to the commit, and checks of a URL. Start with `fetch_source.py`."""
