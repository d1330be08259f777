"""The one job that opens, probes and ends outages. `review_outages.py` is the entry to it."""
