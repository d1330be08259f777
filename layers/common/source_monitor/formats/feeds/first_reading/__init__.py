"""How version 0.1.0 read an XML entry, faults and all. `entries.py` is the way in.

An item's id follows from its entry as it was read then. This finds the item of an entry that reads differently today,
so nothing here may be corrected.
"""
