"""A made-up video site with a feed for each channel, which the demo takes down for a while."""

import time

from source_monitor_cli.local.demo.catalogue import Publication

OUTAGE_SECONDS = 300
_TOPICS = "Baking Birds Boats Chess Clay Joinery Knots Maps Radio Trains"
CHANNELS = tuple(
    Publication(f"Clipshare: {topic}", "video", "dc2626", f"{topic} for beginners|{topic}: your questions answered")
    for topic in _TOPICS.split()
)


class Platform:
    def __init__(self) -> None:
        self._down_until = 0.0

    def go_down(self) -> None:
        self._down_until = time.monotonic() + OUTAGE_SECONDS

    def fails(self, publication: Publication) -> bool:
        return publication in CHANNELS and time.monotonic() < self._down_until
