"""The learned schedule: `learning.py` counts entries, `forecast.py` expects the next, `timing.py` places the poll."""
