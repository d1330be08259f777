"""Which sources are fetched when: the tick, and each domain's budget."""
