"""Source Monitor: polls feeds, stores each item once and hands every change on."""

from source_monitor.compatibility.finder import install_alias_finder

__version__ = "0.1.0"

install_alias_finder()
