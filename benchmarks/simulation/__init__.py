"""The real scheduler and decider on a virtual clock, with stand-ins for the table, the queue and the sites."""
