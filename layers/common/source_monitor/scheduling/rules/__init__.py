"""Pure decisions about one tick. `tick_plan.py` is the entry to them."""
