"""Pure decisions about one source. `decider.py` is the entry to them."""
