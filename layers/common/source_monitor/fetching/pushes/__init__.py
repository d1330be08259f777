"""Hints that a feed has changed: pings, and WebSub as a subscriber."""
