"""Outages of a domain and of our own network, with the product's outage job and with the first release's rule."""
