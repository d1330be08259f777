"""Replays feeds' publication times through the decider, and measures how long each entry waits for a poll."""
